//! Ordinary files open.

use crate::support::{MAIN, TestProject, json};

#[test]
fn files_as_other_programs_write_them_open_whole() {
    let project = TestProject::new();
    let transform = json!({"translation": [36.89101615137755, 6.123233995736766e-17, 2]});
    let entity = json!({"name": "Made", "components": {"Transform": transform}});
    let scene = json!({"format": 1, "entities": {"1": entity}});
    project.write(MAIN, scene.to_string());
    let model = json!({"asset": {"version": "2.0"}, "scenes": [{"name": "Empty"}]});
    project.write("assets/empty.gltf", model.to_string());
    let header =
        b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0";
    let piped = [&header[..], b"data\xff\xff\xff\xff", &[128; 800]].concat();
    project.write("assets/piped.wav", piped);

    let mut drive = project.drive();
    let rounded = json!([36.891018, 6.123234e-17, 2.0]);
    assert_eq!(drive.translation("Made"), rounded);
    drive.ok(json!({"do": "add", "entity": "Made", "type": "Camera"}));
    drive.save_and_finish();
    project.tenon("check", &["--strict"]).ok();
}

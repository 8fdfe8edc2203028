//! A shader on the ground, whose parameter outlasts whatever is done to its file.

use crate::model::Soak;
use crate::support::{Drive, TestProject, json};

pub const SHADER_FILE: &str = "assets/worn.wgsl";
const SHADER: &str = "@parameter var wear = 0.0;
fn surface(in: Surface) -> Surface {
    var out = in;
    out.roughness = wear;
    return out;
}";
const WEAR: f64 = 0.75;

pub fn dress_ground(project: &TestProject, drive: &mut Drive) {
    project.write(SHADER_FILE, SHADER);
    drive.set("Ground", "Material", "shader", SHADER_FILE);
    drive.set("Ground", "Material", "parameters.wear", WEAR);
}

impl Soak<'_> {
    pub fn check_ground(&mut self, parameter: &str) {
        let material = self.drive.block("Ground", "Material");
        assert_eq!(material["value"]["parameters"], json!({parameter: WEAR}));
    }

    /// Breaks it, renames its parameter, and puts it back.
    pub fn edit_shader(&mut self) {
        self.note("edits to a shader");
        let renamed = (SHADER.replace("wear", "age")).replace("var age", "@was(wear) var age");
        let broken = SHADER.replace("= wear", "= tear");
        for (text, parameter) in [(&*broken, "wear"), (&renamed, "age"), (SHADER, "wear")] {
            self.project.write(SHADER_FILE, text);
            self.drive.build();
            self.check_ground(parameter);
        }
    }
}

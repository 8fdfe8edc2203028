//! New plugin packages.

use tempfile::TempDir;
use tenon_project::{Error, VERSION, create_package, upgrade};

use crate::{assert_pinned, contents, new_project, read, replace, resolve};

#[test]
fn a_package_resolves_alone_and_in_a_project() {
    let (temp, project) = new_project();
    let outside = create_package(&temp.path().join("far-pack")).unwrap();
    assert!(outside.project.is_none() && resolve(&outside.dir).contains("tenon-test v"));
    assert_pinned(&outside.dir);

    let inside = create_package(&project.dir().join("packages/near")).unwrap();
    assert!(inside.project.is_some() && !inside.dir.join(".tenon").exists());
    assert!(resolve(&inside.dir).contains("near v0.1.0"));
    let both = "[dependencies]\nfar-pack.path = '../../far-pack'\nnear.path = '../packages/near'";
    let manifest = project.plugins_dir().join("Cargo.toml");
    replace(manifest, "[dependencies]", both);
    let tree = resolve(project.dir());
    assert!(tree.contains("far-pack v0.1.0"), "{tree}");
    assert!(!tree.contains("far-pack/.tenon"), "{tree}");
}

#[test]
fn a_package_is_upgraded_like_a_project() {
    let temp = TempDir::new().unwrap();
    let dir = create_package(&temp.path().join("pack")).unwrap().dir;
    let manifest = dir.join("Cargo.toml");
    let current = read(&manifest);
    replace(&manifest, &format!("\"={VERSION}\""), "\"=0.0.1\"");
    let kit = format!("tenon-kit = \"{VERSION}\"");
    replace(&manifest, &kit, "tenon-kit = \"0.0.1\"");
    upgrade(&dir).unwrap();
    assert_eq!(read(&manifest), current);
}

#[test]
fn a_bad_name_leaves_nothing_behind() {
    let temp = TempDir::new().unwrap();
    for name in ["my pack", "été", "3d", "fn", "plugins", "tenon-kit"] {
        let error = create_package(&temp.path().join("new").join(name)).unwrap_err();
        assert!(matches!(error, Error::BadPackageName(_)), "{error}");
        assert_eq!(contents(temp.path()).len(), 1);
    }
}

//! Projects from other versions of Tenon.

use tenon_project::{Error, Project, VERSION, upgrade};

use crate::{assert_pinned, contents, new_project, read, replace, resolve, write};

fn record(project: &Project, version: &str) {
    let manifest = project.dir().join("Cargo.toml");
    let [old, new] = [VERSION, version].map(|it| format!("\"={it}\""));
    replace(manifest, &old, &new);
    let kit = project.sdk_dir().join("kit/kit/src/lib.rs");
    write(kit, "// Another Tenon's.");
}

#[test]
fn an_older_project_waits_for_its_upgrade_and_loses_nothing() {
    let (_temp, project) = new_project();
    let (dir, manifest) = (project.dir(), project.dir().join("Cargo.toml"));
    replace(&manifest, "overflow-checks = true", "lto  =  true # mine");
    resolve(dir);
    let current = contents(dir);
    record(&project, "0.0.1");
    let lock = read(dir.join("Cargo.lock"));
    let (_, rest) = lock.split_once("name = \"walkdir\"\n").unwrap();
    let (pin, _) = rest.split_once("dependencies").unwrap();
    let source = pin.lines().find(|line| line.starts_with("source")).unwrap();
    let older = format!("version = \"2.0.0\"\n{source}\n");
    replace(dir.join("Cargo.lock"), pin, &older);

    let old = contents(dir);
    let message = Project::open(dir).unwrap_err().to_string();
    assert!(message.contains("Tenon 0.0.1"), "{message}");
    assert!(message.contains("`tenon upgrade`"), "{message}");
    assert!(contents(dir) == old);

    assert_eq!(upgrade(dir).unwrap().from.unwrap().to_string(), "0.0.1");
    resolve(dir);
    assert!(contents(dir) == current, "{}", read(&manifest));
    assert_eq!(upgrade(dir).unwrap().changes, []);
}

#[test]
fn a_newer_project_is_left_alone() {
    let (_temp, project) = new_project();
    record(&project, "999.0.0");
    let (dir, manifest) = (project.dir(), project.dir().join("Cargo.toml"));
    let before = contents(dir);
    assert!(matches!(Project::open(dir), Err(Error::Newer { .. })));
    assert!(matches!(upgrade(dir), Err(Error::Newer { .. })));
    // A half-typed manifest hides the version, and must not cost the project its SDK.
    replace(&manifest, "[workspace]", "[workspace");
    Project::open(dir).unwrap();
    replace(&manifest, "[workspace", "[workspace]");
    assert!(contents(dir) == before);
}

#[test]
fn a_project_with_no_record_opens_and_can_be_given_one() {
    let (_temp, project) = new_project();
    let (dir, manifest) = (project.dir(), project.dir().join("Cargo.toml"));
    let record = format!(", version = \"={VERSION}\"");
    replace(&manifest, &record, "");
    replace(&manifest, "tenon-test = ", "# tenon-test = ");
    Project::open(dir).unwrap();

    assert_eq!(upgrade(dir).unwrap().from, None);
    assert!(read(&manifest).contains(&record));
    resolve(dir);
    assert_pinned(dir);
}

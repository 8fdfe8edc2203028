//! The static library: driven from C here, and built for iOS.

use std::fs;
use std::process::Command;

use super::{export, game, out, text};
use crate::support::{assert_mentions, repository, run};

#[test]
fn a_c_program_drives_the_game_off_its_main_thread() {
    let project = game("");
    export(&project, &["--target", "library"]).ok();
    let out = out(&project);
    let mut cc = Command::new("cc");
    cc.current_dir(&out)
        .args(["-std=c11", "-Wall", "-Werror", "-Iinclude", "-o", "host"])
        .arg(repository().join("tests/export/fixture/host.c"))
        .args(["-Wl,--gc-sections,--whole-archive", "lib/libgame.a"])
        .arg("-Wl,--no-whole-archive")
        .args(text(out.join("lib/links.txt")).split_whitespace());
    run(&mut cc).ok();

    let mut host = Command::new(out.join("host"));
    let played = run(host.arg("--user-dir").arg(project.user_dir()));
    assert_mentions(&played.stderr, &["a headless game has no picture"]);
    assert!(!played.stderr.contains("No code has"), "{}", played.stderr);
    let said = played.ok();
    let said = said.lines().filter(|line| !line.starts_with("rolled"));
    assert_eq!(
        Vec::from_iter(said).join("; "),
        "run 1 reads hello; clicked [50, 50]; jumped; stopped; run 2 reads hello"
    );
}

#[test]
fn the_ios_library_has_every_type_and_its_project_keeps_them() {
    let project = game(
        "title = '<Cats> & $(HOME) \"dogs\": #1'\nid = 'org.example.cats'\nversion = '1.2.0'\n\
         icon = 'assets/icon.png'",
    );
    let icon = image::RgbaImage::from_pixel(8, 8, image::Rgba([200, 0, 0, 128]));
    icon.save(project.dir().join("assets/icon.png")).unwrap();
    export(&project, &["--target", "ios"]).ok();
    let out = out(&project);

    let archive = fs::read(out.join("iOS/libgame.a")).unwrap();
    let defined = defined_symbols(&archive);
    let header = text(out.join("include/tenon.h"));
    let declared = header.lines().filter(|line| line.ends_with(");"));
    let declared =
        declared.map(|line| &line[line.find("tenon_").unwrap()..line.find('(').unwrap()]);
    assert_eq!(declared.clone().count(), 9);
    for name in declared {
        assert!(defined.contains(&format!("_{name}")), "{name} is missing");
    }
    let types = defined
        .iter()
        .filter_map(|it| it.strip_prefix("_tenon_type."));
    let mut types = Vec::from_iter(types.map(|path| path.split('.').next().unwrap()));
    types.sort_unstable();
    assert_eq!(types, ["plugins::Narrator", "plugins::unnamed::Loner"]);

    assert_mentions(
        &text(out.join("project.yml")),
        &[
            "cats-home-dogs-1-iOS:",
            "cats-home-dogs-1-macOS:",
            r#"["-force_load","\"$(SRCROOT)/iOS/libgame.a\"","#,
            "-lSystem",
        ],
    );
    assert_mentions(
        &text(out.join("iOS/Info.plist")),
        &[
            ">&lt;Cats&gt; &amp; $(HOME) \"dogs\": #1<",
            ">org.example.cats<",
            ">1.2.0<",
        ],
    );
    assert_eq!(text(out.join("data/assets/note.txt")), "hello");
    let icon = image::open(out.join("Assets.xcassets/AppIcon.appiconset/ios.png")).unwrap();
    assert_eq!((icon.width(), icon.color()), (1024, image::ColorType::Rgb8));
}

/// The names in the archive's first member: its index, which is what a linker searches.
fn defined_symbols(archive: &[u8]) -> Vec<String> {
    let (header, rest) = archive.split_at(68);
    let size = str::from_utf8(&header[56..66]).unwrap().trim();
    assert!(rest.starts_with(b"__.SYMDEF"));
    let names = rest[..size.parse().unwrap()].split(|&byte| byte == 0);
    names
        .map(|name| String::from_utf8_lossy(name).into())
        .collect()
}

//! The XcodeGen project around the game's static libraries.
//!
//! XcodeGen and Xcode both expand variables in settings, so `project.yml` gets only text that has
//! been narrowed to letters, digits, hyphens and dots. The title goes in the property lists, whose
//! expansion is switched off.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use serde_json::json;
use tenon_engine::GameSettings;

use super::folder::{Contents, Source};

const ICON_DIR: &str = "Assets.xcassets/AppIcon.appiconset";

#[derive(Clone, Copy, PartialEq)]
pub enum Platform {
    Ios,
    Macos,
}

impl Platform {
    pub const ALL: [Self; 2] = [Self::Ios, Self::Macos];

    pub fn triple(self) -> &'static str {
        match self {
            Self::Ios => "aarch64-apple-ios",
            Self::Macos => "aarch64-apple-darwin",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Ios => "iOS",
            Self::Macos => "macOS",
        }
    }

    /// Where its library goes.
    pub fn library(self) -> String {
        format!("{}/libgame.a", self.name())
    }
}

pub struct App<'a> {
    name: String,
    id: &'a str,
    version: &'a str,
    settings: &'a GameSettings,
}

impl<'a> App<'a> {
    /// `name` is safe in any file's name, and `settings` have an id.
    pub fn new(name: String, settings: &'a GameSettings) -> Result<Self> {
        let version = settings.version.as_deref().unwrap_or("1.0.0");
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        ensure!(
            version.split('.').all(is_number) && version.split('.').count() <= 3,
            "Apple takes only a version like \"1.2.0\", not {version:?}"
        );
        Ok(Self {
            name,
            id: settings.id.as_deref().context("the game has no id")?,
            version,
            settings,
        })
    }

    /// Takes the linker's arguments of each library that was built.
    pub fn files(&self, built: &[(Platform, Vec<String>)]) -> Contents {
        let links = |platform| {
            let links = built.iter().filter(|(it, _)| *it == platform);
            let library = format!("$(SRCROOT)/{}", Platform::library(platform));
            // Xcode splits these at spaces, which the project's path may have.
            let mut flags = vec!["-force_load".into(), format!("\"{library}\"")];
            flags.extend(links.flat_map(|(_, links)| links.iter().cloned()));
            // JSON is YAML too.
            json!(flags).to_string()
        };
        let (icons, icon_name) = match self.settings.icon {
            Some(_) => ("\n      - Assets.xcassets", "AppIcon"),
            None => ("", ""),
        };
        let project = format!(
            include_str!("project.yml"),
            name = self.name,
            id = self.id,
            icons = icons,
            icon_name = icon_name,
            ios_links = links(Platform::Ios),
            macos_links = links(Platform::Macos),
        );
        let [upright, turned] = match self.settings.window {
            Some([width, height]) if height > width => ["Portrait", "PortraitUpsideDown"],
            _ => ["LandscapeLeft", "LandscapeRight"],
        };
        let for_ios = format!(include_str!("ios.xml"), upright, turned);
        let entitlements = plist(include_str!("entitlements.xml"));
        let files = [
            ("project.yml", project),
            ("main.c", include_str!("main.c").into()),
            ("PrivacyInfo.xcprivacy", plist(include_str!("privacy.xml"))),
            ("iOS/Info.plist", self.info(&for_ios)),
            ("macOS/Info.plist", self.info(include_str!("macos.xml"))),
            ("macOS/Game.entitlements", entitlements),
        ];
        Contents::from(files.map(|(path, text)| (path.into(), text.into())))
    }

    fn info(&self, for_platform: &str) -> String {
        let title = self.settings.title.as_deref().unwrap_or(&self.name);
        let strings = [
            ("CFBundleDevelopmentRegion", "en"),
            ("CFBundleDisplayName", title),
            ("CFBundleExecutable", &self.name),
            ("CFBundleIdentifier", self.id),
            ("CFBundleInfoDictionaryVersion", "6.0"),
            ("CFBundleName", title),
            ("CFBundlePackageType", "APPL"),
            ("CFBundleShortVersionString", self.version),
            ("CFBundleVersion", self.version),
            ("LSApplicationCategoryType", "public.app-category.games"),
        ];
        let entry = |(key, text): (&str, &str)| {
            let text = text.replace('&', "&amp;");
            let text = text.replace('<', "&lt;").replace('>', "&gt;");
            format!("  <key>{key}</key>\n  <string>{text}</string>\n")
        };
        plist(&(strings.map(entry).concat() + for_platform))
    }
}

fn plist(entries: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" \
         \"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n\
         <plist version=\"1.0\">\n<dict>\n{entries}</dict>\n</plist>\n"
    )
}

/// An asset catalogue with the icon at the sizes that the App Store asks for.
pub fn icons(file: &Path) -> Result<Contents> {
    let icon = image::load_from_memory(&super::read(file)?)?.into_rgba8();
    let (width, height) = icon.dimensions();
    ensure!(width == height, "the game's icon is not square");
    let [small, large] =
        [512, 1024].map(|side| imageops::resize(&icon, side, side, FilterType::Triangle));
    // iOS refuses an alpha channel.
    let mut opaque = RgbaImage::from_pixel(1024, 1024, Rgba([0, 0, 0, 255]));
    imageops::overlay(&mut opaque, &large, 0, 0);
    let pictures: [(_, DynamicImage); 3] = [
        ("ios.png", DynamicImage::from(opaque).into_rgb8().into()),
        ("mac.png", small.into()),
        ("mac@2x.png", large.into()),
    ];
    let mut contents = Contents::new();
    for (name, picture) in pictures {
        let mut png = Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png)?;
        let path = format!("{ICON_DIR}/{name}");
        contents.insert(path, Source::Bytes(png.into_inner()));
    }
    let info = json!({"author": "xcode", "version": 1});
    let images = json!([
        {"filename": "ios.png", "idiom": "universal", "platform": "ios", "size": "1024x1024"},
        {"filename": "mac.png", "idiom": "mac", "scale": "1x", "size": "512x512"},
        {"filename": "mac@2x.png", "idiom": "mac", "scale": "2x", "size": "512x512"},
    ]);
    for (folder, index) in [
        ("Assets.xcassets", json!({"info": info})),
        (ICON_DIR, json!({"images": images, "info": info})),
    ] {
        let path = format!("{folder}/Contents.json");
        contents.insert(path, format!("{index:#}\n").into());
    }
    Ok(contents)
}

# Written by `tenon export`. Run `xcodegen` here, then open the project.
name: "{name}"
options:
  deploymentTarget:
    iOS: "15.0"
    macOS: "12.0"
settings:
  base:
    ARCHS: arm64
    CODE_SIGN_STYLE: Automatic
    DEAD_CODE_STRIPPING: "YES"
    HEADER_SEARCH_PATHS: include
    # The game's title is text, even if it holds a dollar sign.
    INFOPLIST_EXPAND_BUILD_SETTINGS: "NO"
targets:
  {name}-iOS:
    type: application
    platform: iOS
    sources:
      - main.c
      - path: data
        type: folder
        buildPhase: resources
      - path: PrivacyInfo.xcprivacy
        buildPhase: resources{icons}
    settings:
      base:
        PRODUCT_NAME: "{name}"
        PRODUCT_BUNDLE_IDENTIFIER: "{id}"
        INFOPLIST_FILE: iOS/Info.plist
        ASSETCATALOG_COMPILER_APPICON_NAME: "{icon_name}"
        SUPPORTED_PLATFORMS: iphoneos
        TARGETED_DEVICE_FAMILY: "1,2"
        # Nothing refers to a plugin type, so without -force_load the linker would leave it out.
        OTHER_LDFLAGS: {ios_links}
    scheme:
      testTargets: []
  {name}-macOS:
    type: application
    platform: macOS
    sources:
      - main.c
      - path: data
        type: folder
        buildPhase: resources
      - path: PrivacyInfo.xcprivacy
        buildPhase: resources{icons}
    settings:
      base:
        PRODUCT_NAME: "{name}"
        PRODUCT_BUNDLE_IDENTIFIER: "{id}"
        INFOPLIST_FILE: macOS/Info.plist
        ASSETCATALOG_COMPILER_APPICON_NAME: "{icon_name}"
        CODE_SIGN_ENTITLEMENTS: macOS/Game.entitlements
        ENABLE_HARDENED_RUNTIME: "YES"
        OTHER_LDFLAGS: {macos_links}
    scheme:
      testTargets: []

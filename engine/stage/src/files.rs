//! Connects the asset store to a project's folder.

use tenon_assets::Assets;
use tenon_engine::AssetRoot;

/// A store for a project's assets, which reads nothing that `root` refuses.
pub fn open_assets(root: AssetRoot) -> Assets {
    Assets::new(root)
}

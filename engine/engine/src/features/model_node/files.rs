//! What has been read of models' files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use tenon_assets::{BoundClip, Clip, NodeTree};
use tenon_schema::FastMap;

use crate::AssetRoot;

/// Past this many files or pairs of a model and a clip, they are read or bound afresh. A plugin can
/// name any number.
const MAX_KEPT: usize = 4096;
const MAX_PATH_BYTES: usize = 4096;

/// Each file is read when it is first needed, and waited for, so that no run sees it late.
#[derive(Clone, Default)]
pub(super) struct NodeFiles {
    /// A copy of the session's, since a hook can need a file and host functions have only the world.
    pub(super) root: Option<AssetRoot>,
    trees: FastMap<String, (FileVersion, Result<Arc<NodeTree>, String>)>,
    /// By the address of the tree, which is held so that it is not reused, and the clip's reference.
    clips: FastMap<(usize, Arc<str>), TreeClip>,
}

type TreeClip = (Arc<NodeTree>, Arc<BoundClip>);

/// `None` for a file that is missing or refused.
type FileVersion = Option<(PathBuf, Option<SystemTime>, u64)>;

fn version_of(root: &AssetRoot, path: &str) -> FileVersion {
    let file = root.resolve(path).ok()?;
    let metadata = file.metadata().ok()?;
    Some((file, metadata.modified().ok(), metadata.len()))
}

impl NodeFiles {
    pub(super) fn tree(&mut self, path: &str) -> Result<Arc<NodeTree>, String> {
        if let Some((_, tree)) = self.trees.get(path) {
            return tree.clone();
        }
        if path.len() > MAX_PATH_BYTES {
            return Err(format!(
                "its model's path has more than {MAX_PATH_BYTES} bytes"
            ));
        }
        if self.trees.len() >= MAX_KEPT {
            self.trees.clear();
        }
        let root = self.root.as_ref().ok_or("no project is open")?;
        let version = version_of(root, path);
        let tree = NodeTree::read(root, path)
            .map(Arc::new)
            .map_err(|error| error.to_string());
        self.trees.insert(path.into(), (version, tree.clone()));
        tree
    }

    /// Forgets the files that have changed, and says whether there were any.
    pub(super) fn refresh(&mut self, root: &AssetRoot) -> bool {
        let count = self.trees.len();
        self.trees
            .retain(|path, (version, _)| *version == version_of(root, path));
        self.root = Some(root.clone());
        self.trees.len() < count
    }

    /// Binds each clip that [`NodeFiles::clip`] does not have yet.
    pub(super) fn bind_clips<'a>(
        &mut self,
        tree: &Arc<NodeTree>,
        references: impl Iterator<Item = &'a Arc<str>>,
        find: impl Fn(&str) -> Option<&'a Arc<Clip>>,
    ) {
        if self.clips.len() >= MAX_KEPT {
            self.clips.clear();
        }
        for reference in references {
            if self.clip(tree, reference).is_none()
                && let Some(clip) = find(reference)
            {
                let key = (Arc::as_ptr(tree).addr(), reference.clone());
                self.clips
                    .insert(key, (tree.clone(), Arc::new(clip.bind(tree))));
            }
        }
    }

    pub(super) fn clip(&self, tree: &Arc<NodeTree>, reference: &Arc<str>) -> Option<&BoundClip> {
        let bound = self
            .clips
            .get(&(Arc::as_ptr(tree).addr(), reference.clone()));
        bound.map(|(_, clip)| &**clip)
    }
}

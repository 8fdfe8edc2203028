//! What the manifests say: which packages a build has, and which of them are on local disk.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cargo_metadata::Artifact;

use crate::graph::{PackageGraph, PackageNode, TREE_FORMAT};
use crate::inputs::InputSnapshot;
use crate::process::{self, BuildError, Supervisor};
use crate::toolchain::{BuildPlatform, Toolchain};
use crate::unlinked::Libraries;
use crate::{BuildConfig, Failure, settings};

/// A package that cargo finds by path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PathPackage {
    pub name: String,
    pub dir: PathBuf,
    pub is_macro: bool,
    /// Whether it can call a procedural macro other than the SDK's. Such a macro may open any file
    /// and tell nobody, so only compiling shows whether the package has changed.
    pub uses_foreign_macro: bool,
}

/// Holds as long as its `settings` and its compiler are current.
pub(crate) struct BuildPlan {
    pub toolchain: Toolchain,
    /// The package to build.
    pub root: PathPackage,
    /// The path packages that the user may edit, `root` among them.
    pub own: Vec<PathPackage>,
    /// The path packages under [`BuildConfig::sdk`].
    pub sdk: Vec<PathPackage>,
    /// Whether a package that is not the user's depends on one that is, as through `[patch]`.
    pub has_patched_dependency: bool,
    /// All packages, from any source.
    pub graph: PackageGraph,
    pub libraries: Libraries,
    /// The names of the kit's package and of all that it depends on, but for the user's own.
    pub under_kit: BTreeSet<String>,
    /// The manifests and the settings of cargo and rustup.
    pub settings: InputSnapshot,
    pub allows_shortcuts: bool,
    lock_file: PathBuf,
}

impl BuildPlan {
    /// Asks cargo about `package`. This brings the lock file up to date.
    pub fn make(
        config: &BuildConfig,
        package: &str,
        features: &[&str],
        platform: BuildPlatform<'_>,
        supervisor: &mut dyn Supervisor,
    ) -> Result<Self, BuildError> {
        let settings = InputSnapshot::take(settings::files(config));
        let toolchain = Toolchain::find(config, platform, supervisor)?;
        // `cargo metadata` would download the dependencies of the whole workspace.
        let mut tree = toolchain.cargo(config, "tree", package);
        tree.args(TREE_FORMAT).args(features);
        let tree = process::output(tree, supervisor)?.of_cargo(config)?;
        let graph = PackageGraph::read(&tree, config.sdk.as_deref());

        let is_kit = |node: &PackageNode| Some(&node.library) == config.kit.as_ref();
        let in_sdk = |node: &PackageNode| node.dir.is_some() && !node.is_own;
        let is_own = |node: &PackageNode| node.is_own;
        let path_package = |node: &PackageNode| {
            let reachable = graph.below(node, |it| !in_sdk(it) && !is_kit(it));
            Some(PathPackage {
                name: node.name.clone(),
                dir: node.dir.clone()?,
                is_macro: node.is_macro,
                uses_foreign_macro: reachable.iter().any(|it| it.is_macro),
            })
        };
        let packages = |wanted: &dyn Fn(&PackageNode) -> bool| -> Vec<PathPackage> {
            let nodes = graph.nodes.iter().filter(|node| wanted(node));
            nodes.filter_map(path_package).collect()
        };
        let (own, sdk) = (packages(&is_own), packages(&in_sdk));
        let root = graph.nodes.first().and_then(path_package).ok_or_else(|| {
            Failure::new(format!("`{package}` is not a package of this workspace"))
        })?;
        let uses_own =
            |node: &PackageNode| (node.dependencies.iter()).any(|&it| is_own(&graph.nodes[it]));
        let under_kit = (graph.nodes.iter().filter(|node| is_kit(node)))
            .flat_map(|kit| [vec![kit], graph.below(kit, |_| true)].concat())
            .filter(|node| !is_own(node));
        Ok(Self {
            under_kit: under_kit.map(|node| node.name.clone()).collect(),
            has_patched_dependency: graph.nodes.iter().any(|it| !is_own(it) && uses_own(it)),
            libraries: Libraries::of(&graph, is_kit),
            settings: settings.with(own.iter().chain(&sdk).flat_map(manifests)),
            allows_shortcuts: settings::allows_shortcuts(config),
            lock_file: settings::lock_file(config),
            graph,
            toolchain,
            root,
            own,
            sdk,
        })
    }

    pub fn own_dirs(&self) -> impl Iterator<Item = PathBuf> {
        self.own.iter().map(|own| own.dir.clone())
    }

    pub fn uses_foreign_macros(&self) -> bool {
        self.root.uses_foreign_macro
    }

    /// The package of `artifact`, if it is the user's or the SDK's.
    pub fn path_package_of(&self, artifact: &Artifact) -> Option<&PathPackage> {
        let dir = artifact.manifest_path.parent()?;
        self.own.iter().chain(&self.sdk).find(|it| it.dir == dir)
    }

    pub fn is_under_kit(&self, artifact: &Artifact) -> bool {
        self.under_kit.contains(name_in(&artifact.package_id.repr))
    }

    /// The inputs that are known without compiling.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let settings = self.settings.paths().map(PathBuf::from);
        settings
            .chain([self.lock_file.clone()])
            // Cargo picks up a build script with no change to the manifest.
            .chain(self.own.iter().map(|own| own.dir.join("build.rs")))
            .chain(self.sdk.iter().map(|package| package.dir.clone()))
            .collect()
    }
}

/// A package's manifest, and those that it may inherit from.
fn manifests(package: &PathPackage) -> impl Iterator<Item = PathBuf> {
    let manifests = package.dir.ancestors().map(|dir| dir.join("Cargo.toml"));
    manifests.filter(|manifest| manifest.is_file())
}

/// The name in a package ID: `url#name@version`, or `url#version` if the URL ends in the name.
pub(crate) fn name_in(id: &str) -> &str {
    let (url, fragment) = id.rsplit_once('#').unwrap_or_default();
    match fragment.split_once('@') {
        Some((name, _version)) => name,
        None => (url.split('?').next().and_then(|it| it.rsplit('/').next())).unwrap_or(url),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_package_id_gives_its_name() {
        for id in [
            "registry+https://example.com/index#my-kit@1.0.0",
            "path+file:///sdk/my-kit#1.0.0",
            "git+https://example.com/my-kit?branch=a/b#1.0.0",
        ] {
            assert_eq!(super::name_in(id), "my-kit");
        }
    }
}

//! Writes down where the packages of plugins are, so that their assets can be found with no cargo.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use cargo_metadata::Artifact;

use crate::cargo::replace_file;
use crate::graph::PackageNode;
use crate::plan::{BuildPlan, name_in};
use crate::{BuildConfig, Failure};

/// A JSON object in [`BuildConfig::out_dir`], with the folder of each package by its name.
const LIST_FILE: &str = "packages.json";

/// Lists the dependencies of the plugins that depend on the kit. `artifacts` are those of a run of
/// cargo, which may have failed: nothing else says where it has put what it downloaded.
pub(crate) fn write(
    config: &BuildConfig,
    plan: &BuildPlan,
    artifacts: &[Artifact],
) -> Result<(), Failure> {
    let (graph, file) = (&plan.graph, config.out_dir.join(LIST_FILE));
    let Some(plugins) = graph.nodes.iter().find(|it| it.name == config.package) else {
        return Ok(());
    };
    let old: BTreeMap<String, PathBuf> = (fs::read(&file).ok())
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let dir_of = |node: &PackageNode| {
        let is_its = |artifact: &&Artifact| {
            let id = &artifact.package_id.repr;
            name_in(id) == node.name && id.rsplit(['#', '@']).next() == Some(&node.version)
        };
        let built = || {
            Some(
                artifacts
                    .iter()
                    .find(is_its)?
                    .manifest_path
                    .parent()?
                    .into(),
            )
        };
        (node.dir.clone().or_else(built)).or_else(|| old.get(&node.name).cloned())
    };
    let packages = graph.below(plugins, |it| it.dir.is_none() || it.is_own);
    let packages = (packages.into_iter()).filter(|it| plan.libraries.needs_kit(&it.library));
    let found = packages.filter_map(|node| Some((node.name.clone(), dir_of(node)?)));
    // The game's build does not see the packages that only the editor has.
    let mut new = match plan.root.name == config.package {
        true => BTreeMap::new(),
        false => old.clone(),
    };
    new.extend(found.filter(|(_, dir)| *dir != config.workspace && dir.to_str().is_some()));
    if new == old {
        return Ok(());
    }
    replace_file(&file, |path| fs::write(path, serde_json::to_vec(&new)?))
}

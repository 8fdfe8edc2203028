//! Finds a glam beside the kit's. Only the kit's has the features that make it compute alike.

use std::fs;
use std::path::Path;

use super::Hazard;
use crate::Diagnostic;
use crate::graph::{PackageGraph, PackageNode};

/// A warning at each line of the user's manifests that brings one in.
pub(super) fn second_glams(graph: &PackageGraph, kit: Option<&str>) -> Vec<Diagnostic> {
    let glams = |top: &PackageNode| -> Vec<String> {
        let all = graph.below(top, |it| !it.is_own).into_iter().chain([top]);
        let glams = all.filter(|it| it.name == "glam");
        glams.map(|it| it.version.clone()).collect()
    };
    let Some(kits) = (graph.nodes.iter().find(|it| Some(&*it.library) == kit)).map(glams) else {
        return Vec::new();
    };
    let mut warnings = Vec::new();
    for own in graph.nodes.iter().filter(|it| it.is_own) {
        let dependencies = own.dependencies.iter().map(|&index| &graph.nodes[index]);
        for dependency in dependencies.filter(|it| !it.is_own || it.name == "glam") {
            let others = (glams(dependency).into_iter()).filter(|it| !kits.contains(it));
            warnings.extend(others.filter_map(|it| warning(&it, own.dir.as_ref()?, dependency)));
        }
    }
    warnings
}

/// `dependency` is what the package in `dir` names, and is the glam or leads to it.
fn warning(version: &str, dir: &Path, dependency: &PackageNode) -> Option<Diagnostic> {
    let manifest = dir.join("Cargo.toml");
    let text = fs::read_to_string(&manifest).ok()?;
    if dependency.name == "glam" && text.contains("\"libm\"") && text.contains("\"scalar-math\"") {
        return None;
    }
    let mut offset = 0;
    let line = text.split_inclusive('\n').find_map(|line| {
        offset += line.len();
        names(line, &dependency.name).then_some(offset - line.len())
    });
    Hazard::SecondGlam { version }.warning(&manifest, &text, line.unwrap_or(0))
}

/// Whether a line of a manifest is the one that depends on `package`.
fn names(line: &str, package: &str) -> bool {
    let line = line.replace([' ', '\t'], "");
    line.split(['=', '.']).next() == Some(package)
        || line.contains(&format!("dependencies.{package}]"))
        || line.contains(&format!("package=\"{package}\""))
}

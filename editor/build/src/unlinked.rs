//! Fails a build that would silently leave a package of plugins out.
//!
//! rustc links only the dependencies that a crate's source names. The kit's derives name them all,
//! but a crate may have no derive. A lint tells which dependencies went unnamed, and the
//! [wrapper](crate::wrapper) keeps cargo from silencing it.

use std::collections::BTreeSet;

use crate::graph::{PackageGraph, PackageNode};

/// Makes the compiler report, whatever the source allows.
pub(crate) const FLAG: &str = "--force-warn=unused_crate_dependencies";
/// The code of what it reports.
pub(crate) const CODE: &str = "unused_crate_dependencies";

/// The libraries of a build, by whether they can hold plugins.
pub(crate) struct Libraries {
    all: BTreeSet<String>,
    /// Those that depend on the kit, at any depth.
    above_kit: BTreeSet<String>,
}

impl Libraries {
    pub fn of(graph: &PackageGraph, is_kit: impl Fn(&PackageNode) -> bool) -> Self {
        let library = |node: &PackageNode| node.library.clone();
        let needs_kit = |node: &&PackageNode| graph.below(node, |_| true).into_iter().any(&is_kit);
        Self {
            all: graph.nodes.iter().map(library).collect(),
            above_kit: graph.nodes.iter().filter(needs_kit).map(library).collect(),
        }
    }

    pub fn needs_kit(&self, library: &str) -> bool {
        self.above_kit.contains(library)
    }

    /// The error that the lint's `message` amounts to, if plugins could go missing.
    pub fn error_for(&self, message: &str) -> Option<String> {
        let mut quoted = message.split('`').skip(1).step_by(2);
        let (unused, user) = (quoted.next()?, quoted.next()?);
        // A dependency that its manifest renames is not known by that name here.
        let is_plain = self.all.contains(unused) && !self.above_kit.contains(unused);
        (self.above_kit.contains(user) && !is_plain).then(|| {
            format!(
                "nothing in `{user}` names its dependency `{unused}`, so the plugins there would \
                 be missing. Add the line `use {unused} as _;`"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_hold_plugins_must_be_named() {
        let tree = [
            (0, "root"),
            (1, "pack"),
            (2, "kit"),
            (3, "glam"),
            (1, "bundle"),
            (2, "pack"),
            (1, "plain"),
            (2, "glam"),
        ];
        let tree = tree.map(|(depth, name)| format!("{depth} {name} {name} v1"));
        let graph = PackageGraph::read(&tree, None);
        let libraries = Libraries::of(&graph, |node| node.name == "kit");
        let fails = |unused, user| {
            let message = format!("extern crate `{unused}` is unused in crate `{user}`");
            libraries.error_for(&message).is_some()
        };
        assert!(fails("pack", "root") && fails("bundle", "root") && fails("pack", "bundle"));
        assert!(fails("renamed", "root"));
        assert!(!fails("plain", "root") && !fails("kit", "root") && !fails("renamed", "plain"));
    }
}

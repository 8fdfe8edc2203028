//! The packages of a build and what each depends on, read from `cargo tree`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The arguments that make `cargo tree` print what [`PackageGraph::read`] takes.
pub(crate) const TREE_FORMAT: [&str; 3] = [
    "--edges=normal,build",
    "--prefix=depth",
    "--format= {lib} {p}",
];

/// The first package is the root.
#[derive(Default)]
pub(crate) struct PackageGraph {
    pub nodes: Vec<PackageNode>,
}

pub(crate) struct PackageNode {
    pub name: String,
    pub version: String,
    /// The name of its library, or empty.
    pub library: String,
    /// `None` unless cargo finds it by path.
    pub dir: Option<PathBuf>,
    /// Whether that folder is outside the SDK, so that the user may edit it.
    pub is_own: bool,
    pub is_macro: bool,
    /// Indices into [`PackageGraph::nodes`].
    pub dependencies: BTreeSet<usize>,
}

impl PackageGraph {
    pub fn read(tree: &[String], sdk: Option<&Path>) -> Self {
        let (mut graph, mut indices) = (Self::default(), BTreeMap::new());
        let mut ancestors: Vec<usize> = Vec::new();
        for (depth, library, package) in tree.iter().filter_map(|line| row(line)) {
            let index = *indices.entry(package).or_insert_with(|| {
                graph.nodes.push(PackageNode::new(library, package, sdk));
                graph.nodes.len() - 1
            });
            ancestors.truncate(depth);
            if let Some(&parent) = ancestors.last() {
                graph.nodes[parent].dependencies.insert(index);
            }
            ancestors.push(index);
        }
        graph
    }

    /// The dependencies of `node` at any depth, without going into those that `enter` refuses.
    pub fn below(
        &self,
        node: &PackageNode,
        enter: impl Fn(&PackageNode) -> bool,
    ) -> Vec<&PackageNode> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(&node.dependencies));
        while let Some(&index) = waiting.pop() {
            if enter(&self.nodes[index]) && found.insert(index) {
                waiting.extend(&self.nodes[index].dependencies);
            }
        }
        found.into_iter().map(|index| &self.nodes[index]).collect()
    }
}

impl PackageNode {
    /// Reads `name v1.0.0 (proc-macro) (/its/folder)`.
    fn new(library: &str, package: &str, sdk: Option<&Path>) -> Self {
        let mut words = package.splitn(3, ' ');
        let [name, version, rest] = [(); 3].map(|()| words.next().unwrap_or_default());
        let after_kind = rest.strip_prefix("(proc-macro)");
        let source = after_kind.unwrap_or(rest).trim_start().strip_prefix('(');
        let source = source.and_then(|it| it.strip_suffix(')')).map(Path::new);
        let dir = source.filter(|it| it.is_absolute());
        Self {
            name: name.into(),
            version: version.trim_start_matches('v').into(),
            library: library.into(),
            dir: dir.map(PathBuf::from),
            is_own: dir.is_some_and(|dir| sdk.is_none_or(|sdk| !dir.starts_with(sdk))),
            is_macro: after_kind.is_some(),
            dependencies: BTreeSet::new(),
        }
    }
}

/// Reads a row of the tree: its depth, its library's name if it has one, and its package.
fn row(line: &str) -> Option<(usize, &str, &str)> {
    let (depth, rest) = line.trim_end_matches(" (*)").split_once(' ')?;
    let (library, package) = rest.split_once(' ')?;
    Some((depth.parse().ok()?, library, package))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_counts_wherever_its_own_were_listed() {
        let tree = [
            "0 root root v1",
            "1 a a v1",
            "2 b b v1",
            "1 the_kit the-kit v1",
            "2 a a v1 (*)",
            "1 c c v1",
        ];
        let graph = PackageGraph::read(&tree.map(String::from), None);
        let below = |index: usize, not: &str| {
            let found = graph.below(&graph.nodes[index], |node| node.name != not);
            Vec::from_iter(found.iter().map(|node| node.name.as_str())).join(" ")
        };
        assert_eq!(below(3, ""), "a b");
        assert_eq!(below(0, "a"), "the-kit c");
    }

    #[test]
    fn only_packages_on_local_disk_have_a_folder() {
        let read = |line| {
            let node = PackageNode::new("", line, None);
            (node.dir, node.is_macro)
        };
        assert_eq!(read("a v1 (/x (2)/a)"), (Some("/x (2)/a".into()), false));
        assert_eq!(read("a v1 (proc-macro) (/a)"), (Some("/a".into()), true));
        assert_eq!(read("a v1 (proc-macro)"), (None, true));
        assert_eq!(read("a v1 (https://example.com/a#1234)"), (None, false));
        assert_eq!(read("a v1"), (None, false));
    }
}

//! Trees as index-linked lists, because WIT types cannot recurse.
//!
//! A node names its children by their indices. Children come before their parent, each has exactly
//! one parent, and the root is last.

use std::fmt;

use crate::{Entity, IntKind, MAX_DEPTH, Shape, Value};

/// One node of a flattened [`Value`].
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "mirrors the WIT's `value-node`")]
pub enum ValueNode {
    Null,
    Boolean(bool),
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
    Text(String),
    Entity(Entity),
    Asset(String),
    Items(Vec<u32>),
    Entries(Vec<(String, u32)>),
}

/// One node of a flattened [`Shape`].
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "mirrors the WIT's `shape-node`")]
pub enum ShapeNode {
    Boolean,
    Integer(IntKind),
    Single,
    Double,
    Text,
    Vec2,
    Vec3,
    Vec4,
    Quat,
    Color,
    Entity,
    Asset(String),
    Optional(u32),
    Sequence(u32),
    Array((u32, u32)),
    Dictionary(u32),
    Product(Vec<u32>),
    Defined(u32),
}

/// A list of nodes that is no tree, or that nests too deeply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MalformedTree;

impl fmt::Display for MalformedTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a list of nodes is no tree, or nests more than {MAX_DEPTH} levels deep"
        )
    }
}

impl std::error::Error for MalformedTree {}

impl Value {
    /// The value as a list of nodes.
    pub fn flatten(self) -> Vec<ValueNode> {
        fn add(value: Value, nodes: &mut Vec<ValueNode>) -> u32 {
            let node = match value {
                Value::Null => ValueNode::Null,
                Value::Bool(on) => ValueNode::Boolean(on),
                Value::Int(n) => n
                    .try_into()
                    .map_or(ValueNode::Unsigned(n as u64), ValueNode::Signed),
                Value::F32(number) => ValueNode::Single(number),
                Value::F64(number) => ValueNode::Double(number),
                Value::String(text) => ValueNode::Text(text),
                Value::Entity(entity) => ValueNode::Entity(entity),
                Value::Asset(path) => ValueNode::Asset(path),
                Value::List(items) => {
                    ValueNode::Items(items.into_iter().map(|v| add(v, nodes)).collect())
                }
                Value::Map(entries) => {
                    let entries = entries.into_iter().map(|(k, v)| (k, add(v, nodes)));
                    ValueNode::Entries(entries.collect())
                }
            };
            nodes.push(node);
            nodes.len() as u32 - 1
        }
        let mut nodes = Vec::new();
        add(self, &mut nodes);
        nodes
    }

    /// Reads a list of nodes, which need not be trusted.
    pub fn unflatten(nodes: Vec<ValueNode>) -> Result<Self, MalformedTree> {
        unflatten(nodes, |node, child| {
            Ok(match node {
                ValueNode::Null => Self::Null,
                ValueNode::Boolean(on) => Self::Bool(on),
                ValueNode::Signed(number) => Self::Int(number.into()),
                ValueNode::Unsigned(number) => Self::Int(number.into()),
                ValueNode::Single(number) => Self::F32(number),
                ValueNode::Double(number) => Self::F64(number),
                ValueNode::Text(text) => Self::String(text),
                ValueNode::Entity(entity) => Self::Entity(entity),
                ValueNode::Asset(path) => Self::Asset(path),
                ValueNode::Items(items) => {
                    Self::List(items.into_iter().map(child).collect::<Result<_, _>>()?)
                }
                ValueNode::Entries(entries) => {
                    let entries = entries.into_iter().map(|(key, at)| Ok((key, child(at)?)));
                    Self::Map(entries.collect::<Result<_, _>>()?)
                }
            })
        })
    }
}

impl Shape {
    /// The shape as a list of nodes.
    pub fn flatten(self) -> Vec<ShapeNode> {
        fn add(shape: Shape, nodes: &mut Vec<ShapeNode>) -> u32 {
            let node = match shape {
                Shape::Bool => ShapeNode::Boolean,
                Shape::Int(kind) => ShapeNode::Integer(kind),
                Shape::F32 => ShapeNode::Single,
                Shape::F64 => ShapeNode::Double,
                Shape::String => ShapeNode::Text,
                Shape::Vec2 => ShapeNode::Vec2,
                Shape::Vec3 => ShapeNode::Vec3,
                Shape::Vec4 => ShapeNode::Vec4,
                Shape::Quat => ShapeNode::Quat,
                Shape::Color => ShapeNode::Color,
                Shape::Entity => ShapeNode::Entity,
                Shape::Asset(category) => ShapeNode::Asset(category),
                Shape::Option(inner) => ShapeNode::Optional(add(*inner, nodes)),
                Shape::List(item) => ShapeNode::Sequence(add(*item, nodes)),
                Shape::Array(item, len) => ShapeNode::Array((add(*item, nodes), len)),
                Shape::Map(item) => ShapeNode::Dictionary(add(*item, nodes)),
                Shape::Tuple(items) => {
                    ShapeNode::Product(items.into_iter().map(|s| add(s, nodes)).collect())
                }
                Shape::Defined(index) => ShapeNode::Defined(index),
            };
            nodes.push(node);
            nodes.len() as u32 - 1
        }
        let mut nodes = Vec::new();
        add(self, &mut nodes);
        nodes
    }

    /// Reads a list of nodes, which need not be trusted.
    pub fn unflatten(nodes: Vec<ShapeNode>) -> Result<Self, MalformedTree> {
        unflatten(nodes, |node, child| {
            Ok(match node {
                ShapeNode::Boolean => Self::Bool,
                ShapeNode::Integer(kind) => Self::Int(kind),
                ShapeNode::Single => Self::F32,
                ShapeNode::Double => Self::F64,
                ShapeNode::Text => Self::String,
                ShapeNode::Vec2 => Self::Vec2,
                ShapeNode::Vec3 => Self::Vec3,
                ShapeNode::Vec4 => Self::Vec4,
                ShapeNode::Quat => Self::Quat,
                ShapeNode::Color => Self::Color,
                ShapeNode::Entity => Self::Entity,
                ShapeNode::Asset(category) => Self::Asset(category),
                ShapeNode::Optional(inner) => Self::Option(Box::new(child(inner)?)),
                ShapeNode::Sequence(item) => Self::List(Box::new(child(item)?)),
                ShapeNode::Array((item, len)) => Self::Array(Box::new(child(item)?), len),
                ShapeNode::Dictionary(item) => Self::Map(Box::new(child(item)?)),
                ShapeNode::Product(items) => {
                    Self::Tuple(items.into_iter().map(child).collect::<Result<_, _>>()?)
                }
                ShapeNode::Defined(index) => Self::Defined(index),
            })
        })
    }
}

type TakeChild<'a, Tree> = &'a mut dyn FnMut(u32) -> Result<Tree, MalformedTree>;

fn unflatten<Node, Tree>(
    nodes: Vec<Node>,
    build: impl Fn(Node, TakeChild<'_, Tree>) -> Result<Tree, MalformedTree>,
) -> Result<Tree, MalformedTree> {
    let mut built: Vec<Option<(Tree, usize)>> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let mut height = 0;
        let tree = build(node, &mut |index| {
            // Taking a child keeps it from being shared, which could grow exponentially.
            let child = built.get_mut(index as usize).and_then(Option::take);
            let (child, below) = child.ok_or(MalformedTree)?;
            height = height.max(below + 1);
            (height <= MAX_DEPTH).then_some(child).ok_or(MalformedTree)
        })?;
        built.push(Some((tree, height)));
    }
    let (root, _) = built.pop().flatten().ok_or(MalformedTree)?;
    Ok(root)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_value_comes_back() {
        let items = Value::List(vec![
            Value::Int(u64::MAX.into()),
            Value::Int(-1),
            Value::Null,
        ]);
        let value = Value::Map(vec![("a".into(), items), ("b".into(), Value::F32(0.5))]);
        assert_eq!(Value::unflatten(value.clone().flatten()), Ok(value));
    }

    #[test]
    fn cycles_sharing_and_depth_are_refused() {
        let chain = (0..1000).map(|index| ValueNode::Items(vec![index]));
        for nodes in [
            vec![],
            vec![ValueNode::Items(vec![0])],
            vec![ValueNode::Null, ValueNode::Items(vec![0, 0])],
            [ValueNode::Null].into_iter().chain(chain).collect(),
        ] {
            assert_eq!(Value::unflatten(nodes), Err(MalformedTree));
        }
    }
}

//! Clips: how a model's nodes move over time.

use std::sync::Arc;

use glam::{Quat, Vec4};
use gltf::animation::{Interpolation, Property};
use tenon_schema::Transform;

use crate::import::AssetLoad;
use crate::{AssetError, AssetFiles, ClipError, NodeTree};

/// The clips of one file, in its order.
#[derive(Debug)]
pub struct Clips {
    pub(crate) clips: Result<Vec<NamedClip>, ClipError>,
    pub(crate) nodes: NodeTree,
}

/// A broken clip keeps its name, and spoils no other.
pub(crate) type NamedClip = (String, Result<Arc<Clip>, ClipError>);

/// One animation.
#[derive(Debug)]
pub struct Clip {
    pub(crate) length: f32,
    pub(crate) channels: Vec<Channel>,
}

/// The keys of one property of one node. There is at least one, and all numbers are finite.
#[derive(Debug)]
pub(crate) struct Channel {
    /// The node's name.
    pub(crate) node: Arc<str>,
    pub(crate) property: Property,
    pub(crate) interpolation: Interpolation,
    /// In order.
    pub(crate) times: Arc<[f32]>,
    /// For a cubic spline, three a key: the slope into it, its value and the slope out of it.
    pub(crate) values: Arc<[Vec4]>,
    /// How many values stand side by side: one for each morph target, whose weight is its `x`, or else one.
    pub(crate) lanes: usize,
}

/// A clip, and the channels that move each node of one model.
#[derive(Debug)]
pub struct BoundClip {
    clip: Arc<Clip>,
    by_node: Vec<NodeChannels>,
}

/// Indices among a clip's channels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct NodeChannels {
    translation: Option<u32>,
    rotation: Option<u32>,
    scale: Option<u32>,
    weights: Option<u32>,
}

impl Clips {
    /// Reads the clips of the file at `path`, on this thread.
    pub fn read(files: &dyn AssetFiles, path: &str) -> Self {
        let textures = Default::default();
        let mut load = AssetLoad::new(files, &textures, &Default::default());
        let read = load.guarded(|load| load.clips(path));
        read.unwrap_or_else(|cause| Self::unreadable(&cause.in_file(path)))
    }

    pub(crate) fn unreadable(error: &AssetError) -> Self {
        Self {
            clips: Err(ClipError::Unreadable(error.cause.to_string())),
            nodes: NodeTree::default(),
        }
    }

    /// The file's own nodes.
    pub fn nodes(&self) -> &NodeTree {
        &self.nodes
    }

    /// Each clip's name. One with no name of its own is called by its number, from 0.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().flatten().map(|(name, _)| name.as_str())
    }

    /// The clip called `name`, or with no name, the first.
    pub fn get(&self, name: Option<&str>) -> Result<&Arc<Clip>, ClipError> {
        let (clips, name) = (
            self.clips.as_ref().map_err(Clone::clone)?,
            name.map(spelled),
        );
        let found = (clips.iter()).find(|clip| name.as_ref().is_none_or(|name| clip.0 == *name));
        match (found, name) {
            (Some((_, clip)), _) => clip.as_ref().map_err(Clone::clone),
            (None, Some(name)) if !clips.is_empty() => Err(ClipError::Missing {
                name,
                others: self.names().take(20).collect::<Vec<_>>().join(", "),
            }),
            (None, _) => Err(ClipError::NoClips),
        }
    }
}

/// A name as it can stand in a reference, which is checked as a path.
pub(crate) fn spelled(name: &str) -> String {
    name.replace(['/', '\\', ':'], "_")
}

impl Clip {
    /// The time of its last key, in seconds.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// Finds the nodes of `tree` that it moves, by their names.
    pub fn bind(self: &Arc<Self>, tree: &NodeTree) -> BoundClip {
        let mut by_node = vec![NodeChannels::default(); tree.nodes().len()];
        for (channel, index) in self.channels.iter().zip(0..) {
            let Some(node) = tree.find(&channel.node) else {
                continue;
            };
            *match channel.property {
                Property::Translation => &mut by_node[node].translation,
                Property::Rotation => &mut by_node[node].rotation,
                Property::Scale => &mut by_node[node].scale,
                Property::MorphTargetWeights => &mut by_node[node].weights,
            } = Some(index);
        }
        BoundClip {
            clip: self.clone(),
            by_node,
        }
    }
}

impl BoundClip {
    /// Whether the clip moves no node of the model.
    pub fn is_idle(&self) -> bool {
        self.by_node.iter().all(|it| *it == NodeChannels::default())
    }

    fn channel(&self, index: Option<u32>) -> Option<&Channel> {
        Some(&self.clip.channels[index? as usize])
    }

    /// A node's place within its parent, if the clip moves it.
    pub(crate) fn transform(&self, node: usize, rest: &Transform, time: f32) -> Option<Transform> {
        let channels = self.by_node.get(node)?;
        channels
            .translation
            .or(channels.rotation)
            .or(channels.scale)?;
        let at = |index| Some(self.channel(index)?.at(time, 0));
        Some(Transform {
            translation: at(channels.translation).map_or(rest.translation, Vec4::truncate),
            rotation: at(channels.rotation).map_or(rest.rotation, rotation),
            scale: at(channels.scale).map_or(rest.scale, Vec4::truncate),
        })
    }

    /// The weight of one of a node's morph targets, if the clip sets it.
    pub(crate) fn weight(&self, node: usize, target: usize, time: f32) -> Option<f32> {
        let channel = self.channel(self.by_node.get(node)?.weights)?;
        (target < channel.lanes).then(|| channel.at(time, target).x)
    }
}

fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

impl Channel {
    fn at(&self, time: f32, lane: usize) -> Vec4 {
        let stored = |index: usize| self.values[index * self.lanes + lane];
        let value = |key: usize| match self.interpolation {
            Interpolation::CubicSpline => stored(key * 3 + 1),
            _ => stored(key),
        };
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            return value(next.saturating_sub(1));
        }
        let span = self.times[next] - self.times[next - 1];
        let (from, to) = (value(next - 1), value(next));
        let t = (time - self.times[next - 1]) / span;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.property == Property::Rotation => {
                rotation(from).slerp(rotation(to), t).into()
            }
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (stored(next * 3 - 1), stored(next * 3));
                let slopes = leaving * (1.0 - t) - arriving * t;
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + slopes * (span * t * (1.0 - t))
            }
        }
    }
}

//! Clips: how a model's nodes move over time.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec4};
use gltf::animation::{Interpolation, Property};

use crate::import::AssetLoad;
use crate::{AssetError, AssetFiles, ClipError, Model, ModelNode, NodePose};

/// The clips of one file, in its order.
#[derive(Debug)]
pub struct Clips(pub(crate) Result<Vec<NamedClip>, ClipError>);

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
    /// The node's name, and how many earlier nodes share that.
    pub(crate) node: (Arc<str>, usize),
    pub(crate) property: Property,
    pub(crate) interpolation: Interpolation,
    /// In order.
    pub(crate) times: Arc<[f32]>,
    /// For a cubic spline, three a key: the slope into it, its value and the slope out of it.
    pub(crate) values: Arc<[Vec4]>,
}

/// A clip, and the node of one model that each of its channels moves.
#[derive(Debug)]
pub struct BoundClip {
    clip: Arc<Clip>,
    nodes: Vec<Option<usize>>,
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
        Self(Err(ClipError::Unreadable(error.cause.to_string())))
    }

    /// Each clip's name. One with no name of its own is called by its number, from 0.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(|(name, _)| name.as_str())
    }

    /// The clip called `name`, or with no name, the first.
    pub fn get(&self, name: Option<&str>) -> Result<&Arc<Clip>, ClipError> {
        let (clips, name) = (self.0.as_ref().map_err(Clone::clone)?, name.map(spelled));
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

/// Each name, with how many before it are the same. That tells unnamed nodes apart too.
pub(crate) fn numbered(nodes: &[ModelNode]) -> impl Iterator<Item = (&str, usize)> {
    let mut seen = HashMap::new();
    nodes.iter().map(move |node| {
        let count: &mut usize = seen.entry(&node.name).or_default();
        (node.name.as_str(), std::mem::replace(count, *count + 1))
    })
}

impl Clip {
    /// The time of its last key, in seconds.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// Finds the nodes of `model` that it moves, by their names.
    pub fn bind(self: &Arc<Self>, model: &Model) -> BoundClip {
        let nodes: HashMap<_, _> = numbered(model.nodes()).zip(0..).collect();
        let node = |channel: &Channel| nodes.get(&(&*channel.node.0, channel.node.1)).copied();
        BoundClip {
            clip: self.clone(),
            nodes: self.channels.iter().map(node).collect(),
        }
    }
}

impl BoundClip {
    /// Whether the clip moves no node of the model.
    pub fn is_idle(&self) -> bool {
        self.nodes.iter().all(Option::is_none)
    }

    /// Sets the poses of the nodes that it moves.
    pub(crate) fn sample(&self, time: f32, nodes: &[ModelNode], poses: &mut [Option<NodePose>]) {
        for (channel, node) in self.clip.channels.iter().zip(&self.nodes) {
            let Some(node) = node.filter(|&node| node < nodes.len()) else {
                continue;
            };
            let pose = poses[node].get_or_insert(nodes[node].rest);
            let value = channel.at(time);
            match channel.property {
                Property::Translation => pose.translation = value.truncate(),
                Property::Rotation => pose.rotation = rotation(value),
                Property::Scale => pose.scale = value.truncate(),
                Property::MorphTargetWeights => {}
            }
        }
    }
}

fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

impl Channel {
    fn at(&self, time: f32) -> Vec4 {
        let value = |key: usize| match self.interpolation {
            Interpolation::CubicSpline => self.values[key * 3 + 1],
            _ => self.values[key],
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
                let (leaving, arriving) = (self.values[next * 3 - 1], self.values[next * 3]);
                let slopes = leaving * (1.0 - t) - arriving * t;
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + slopes * (span * t * (1.0 - t))
            }
        }
    }
}

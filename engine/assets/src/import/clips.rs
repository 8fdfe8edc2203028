//! Reads a file's animations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec4;
use gltf::Accessor;
use gltf::animation::{Interpolation, Property};
use gltf::json::validation::Checked;

use super::accessor::Buffers;
use super::parse::ParsedFile;
use super::tree::SceneNodes;
use super::{accessor, malformed};
use crate::budget::Reservation;
use crate::clip::{Channel, spelled};
use crate::{AssetErrorCause, Clip, ClipError, Clips};

/// The times and values that one file's clips may hold in all.
const MAX_KEYS: usize = 1 << 24;

pub(super) fn read(
    file: &ParsedFile,
    buffers: &Buffers,
    memory: &mut Reservation,
) -> Result<Clips, AssetErrorCause> {
    let (document, tree) = (&file.document, SceneNodes::of(file)?);
    let mut reader = ClipReader {
        document,
        buffers,
        nodes: (tree.positions.iter())
            .map(|at| Some(tree.nodes.nodes()[(*at)?].name.clone()))
            .collect(),
        times: HashMap::new(),
        values: HashMap::new(),
        room: MAX_KEYS,
        memory,
    };
    let mut taken = HashSet::new();
    let named = |animation: gltf::Animation| {
        let name = animation.name().map(spelled);
        let name = name.filter(|name| !name.is_empty() && taken.insert(name.clone()));
        let name = name.unwrap_or_else(|| animation.index().to_string());
        let clip = reader.clip(&animation).map(Arc::new);
        let clip = clip.map_err(|cause| ClipError::Broken {
            name: name.clone(),
            cause: cause.to_string(),
        });
        (name, clip)
    };
    Ok(Clips {
        clips: Ok(document.animations().map(named).collect()),
        nodes: tree.nodes,
    })
}

struct ClipReader<'a> {
    document: &'a gltf::Document,
    buffers: &'a Buffers,
    /// For each node of the file that is in its scene, what a channel calls it.
    nodes: Vec<Option<Arc<str>>>,
    /// By accessor, as channels share them.
    times: HashMap<usize, Arc<[f32]>>,
    values: HashMap<usize, Arc<[Vec4]>>,
    room: usize,
    memory: &'a mut Reservation,
}

impl ClipReader<'_> {
    fn clip(&mut self, animation: &gltf::Animation) -> Result<Clip, AssetErrorCause> {
        // The `gltf` crate does not check a channel's target, and panics on a bad one.
        let targets = &self.document.as_json().animations[animation.index()].channels;
        let (mut channels, mut length) = (Vec::new(), 0f32);
        let targets = targets.iter().map(|it| &it.target);
        for (channel, target) in animation.channels().zip(targets) {
            let bad = |what| malformed(format!("channel {} {what}", channel.index()));
            let sampler = channel.sampler();
            let times = self.times(&sampler.input())?;
            length = length.max(*times.last().ok_or_else(|| bad("has no keys"))?);
            let node = self.nodes.get(target.node.value()).cloned();
            let node = node.ok_or_else(|| bad("moves a node that does not exist"))?;
            let (property, width) = match target.path {
                Checked::Valid(Property::MorphTargetWeights) => (Property::MorphTargetWeights, 1),
                Checked::Valid(Property::Rotation) => (Property::Rotation, 4),
                Checked::Valid(property) => (property, 3),
                Checked::Invalid => return Err(bad("moves an unknown property")),
            };
            let (output, interpolation) = (sampler.output(), sampler.interpolation());
            let is_cubic = interpolation == Interpolation::CubicSpline;
            let each = if is_cubic { 3 } else { 1 };
            let lanes = match property {
                Property::MorphTargetWeights => (output.count() / (times.len() * each)).max(1),
                _ => 1,
            };
            if output.dimensions().multiplicity() != width
                || output.count() != times.len() * each * lanes
            {
                return Err(bad("does not have a value for each key"));
            }
            let values = self.values(&output)?;
            channels.extend(node.map(|node| Channel {
                node,
                property,
                interpolation,
                times,
                values,
                lanes,
            }));
        }
        Ok(Clip { length, channels })
    }

    fn times(&mut self, source: &Accessor) -> Result<Arc<[f32]>, AssetErrorCause> {
        if let Some(times) = self.times.get(&source.index()) {
            return Ok(times.clone());
        }
        self.make_room(source)?;
        let times: Arc<[f32]> = accessor::items(source, self.buffers)?.into();
        if !times.iter().all(|time| time.is_finite()) || !times.is_sorted() {
            let index = source.index();
            return Err(malformed(format!(
                "the times in accessor {index} are not finite and in order"
            )));
        }
        self.times.insert(source.index(), times.clone());
        Ok(times)
    }

    fn values(&mut self, source: &Accessor) -> Result<Arc<[Vec4]>, AssetErrorCause> {
        if let Some(values) = self.values.get(&source.index()) {
            return Ok(values.clone());
        }
        self.make_room(source)?;
        let values: Arc<[_]> = if source.dimensions().multiplicity() == 1 {
            let weights = accessor::floats(source, self.buffers)?;
            weights.into_iter().map(|[it]| Vec4::splat(it)).collect()
        } else {
            let values = accessor::floats(source, self.buffers)?;
            values.into_iter().map(Vec4::from_array).collect()
        };
        if !values.iter().all(|value| value.is_finite()) {
            let index = source.index();
            return Err(malformed(format!(
                "a value in accessor {index} is not finite"
            )));
        }
        self.values.insert(source.index(), values.clone());
        Ok(values)
    }

    fn make_room(&mut self, source: &Accessor) -> Result<(), AssetErrorCause> {
        accessor::require_at_most(source, self.room)?;
        self.memory
            .grow((source.count() * size_of::<Vec4>()) as u64)?;
        self.room -= source.count();
        Ok(())
    }
}

//! The numbers that shaders read. Entities with one shader and the same values share a block.

use std::sync::Arc;

use tenon_assets::{Assets, Shader};
use tenon_schema::{Attribute, FastMap, ShaderParameters, Slot};
use tenon_shader::{ParameterBlock, ParameterValues, ShaderLoader};

use crate::{SlotColumn, Stage};

/// They fill half of the largest buffer that every GPU has. Further entities get the first.
const MAX_BLOCKS: usize = 1 << 18;

/// A shader's path, and its values packed.
type BlockKey = Arc<(String, Vec<u8>)>;

#[derive(Default)]
pub(crate) struct ParameterBlocks {
    column: SlotColumn<ParameterBlock>,
    blocks: FastMap<BlockKey, SharedBlock>,
    users: FastMap<Slot, BlockKey>,
    free: Vec<u32>,
}

struct SharedBlock {
    index: u32,
    users: usize,
    set: ShaderParameters,
    /// The one that it was filled for.
    shader: Option<Arc<Shader>>,
}

impl ParameterBlocks {
    pub(crate) fn is_empty(&self) -> bool {
        self.users.is_empty()
    }

    /// Gives a slot the block for a shader's path and its values, or none. Returns its index.
    pub(crate) fn assign(
        &mut self,
        slot: Slot,
        choice: Option<(&str, &ShaderParameters)>,
        assets: &Assets,
    ) -> u32 {
        let taken = choice.and_then(|(path, set)| self.acquire(path, set, assets));
        let before = match &taken {
            Some((key, _)) => self.users.insert(slot, key.clone()),
            None => self.users.remove(&slot),
        };
        if let Some(key) = before
            && let Some(block) = self.blocks.get_mut(&key)
        {
            block.users -= 1;
            if block.users == 0 {
                self.free.push(block.index);
                self.blocks.remove(&key);
            }
        }
        taken.map_or(0, |(_, index)| index)
    }

    fn acquire(
        &mut self,
        path: &str,
        set: &ShaderParameters,
        assets: &Assets,
    ) -> Option<(BlockKey, u32)> {
        let mut key = (path.to_owned(), Vec::new());
        set.pack(&mut key.1);
        let key = self
            .blocks
            .get_key_value(&key)
            .map_or_else(|| Arc::new(key.clone()), |(key, _)| key.clone());
        if !self.blocks.contains_key(&key) {
            let count = self.column.values().len();
            let index = self
                .free
                .pop()
                .or((count < MAX_BLOCKS).then_some(count as u32))?;
            self.column.grow(index as usize + 1, Default::default());
            let mut block = SharedBlock {
                index,
                users: 0,
                set: set.clone(),
                shader: None,
            };
            block.fill(assets.load::<ShaderLoader>(path), &mut self.column);
            self.blocks.insert(key.clone(), block);
        }
        let block = self.blocks.get_mut(&key)?;
        block.users += 1;
        Some((key, block.index))
    }

    /// Fits the values to the shaders that have loaded or reloaded.
    pub(crate) fn refresh(&mut self, assets: &Assets) {
        for (key, block) in &mut self.blocks {
            block.fill(assets.load::<ShaderLoader>(&key.0), &mut self.column);
        }
    }
}

impl SharedBlock {
    fn fill(&mut self, shader: Option<Arc<Shader>>, column: &mut SlotColumn<ParameterBlock>) {
        if let Some(shader) = shader.filter(|new| {
            self.shader
                .as_ref()
                .is_none_or(|old| !Arc::ptr_eq(old, new))
        }) {
            column.set(self.index, ParameterValues::of(&shader, &self.set).block);
            self.shader = Some(shader);
        }
    }
}

impl Stage {
    /// What [`InstanceMaterial::parameters`](crate::InstanceMaterial::parameters) indexes.
    pub fn parameter_blocks(&self) -> &SlotColumn<ParameterBlock> {
        &self.scene.parameters.column
    }
}

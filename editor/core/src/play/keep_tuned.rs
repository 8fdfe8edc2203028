//! Writes the values that were tuned in play to the open scene.

use tenon_migrate::Locate;
use tenon_migrate::{Stored, fit, needs_upgrade};
use tenon_scene::Patch;
use tenon_schema::{Entity, Level, Mode, TypeDescriptor};

use super::tuned::TunedBlock;
use crate::command::refused;
use crate::editing::value_in;
use crate::editor::Editor;
use crate::{Edit, Error, Target};

impl Editor {
    pub(crate) fn keep_tuned(&mut self) -> Result<(), Error> {
        let play = self.play.take();
        if self.edit_is_stale {
            self.renew_edit_session();
        }
        let blocks = self.tuned.to_keep().filter(|(_, it)| !it.values.is_empty());
        let blocks = Vec::from_iter(blocks.map(|(owner, it)| (owner.clone(), it.clone())));
        let result = self.step("Keep Tuned Values", |editor| {
            for (owner, block) in blocks {
                let is_kept = match editor.edit.catalog().position(&owner.type_name) {
                    Some(position) => editor.keep_block(owner.entity, position, &block)?,
                    None => editor.keep_block_of_missing_type(owner.entity, &block)?,
                };
                if !is_kept {
                    let name = editor.name_of(owner.entity);
                    let text = format!(
                        "The tuned values of the {} on {} are not kept, as the scene has no such component.",
                        owner.type_name,
                        name.as_deref().unwrap_or("a deleted entity")
                    );
                    editor.say(Level::Warning, text);
                }
            }
            Ok(())
        });
        self.play = play;
        result?;
        self.tuned.forget_kept();
        if self.play.is_none() {
            return Ok(());
        }
        // If the game loads this scene again, it is now the document that has the values.
        self.guarded(|editor| {
            let content = editor.content(Mode::Play);
            Ok(editor.session_mut().set_content(content)?)
        })
    }

    /// Returns whether the scene has the component.
    fn keep_block(
        &mut self,
        entity: Entity,
        position: usize,
        block: &TunedBlock,
    ) -> Result<bool, Error> {
        if !self.edit.world().contains(entity)
            || self.live_values(entity, position, false)?.is_none()
        {
            return Ok(false);
        }
        let descriptor = self.edit.catalog().types()[position].clone();
        let tuned = self.edit.upgraded(position, &block.values)?;
        require_upgraded(&descriptor, &tuned)?;
        for (path, value) in block.parts(&descriptor, &tuned) {
            self.edit_field(
                &Target::new(entity, &descriptor.name),
                &path,
                Edit::Set(value),
            )?;
        }
        if !fit(&descriptor, &tuned, None).unused.is_empty() {
            let own = self.layers(entity, position)?.own.unzip();
            let stored = own.1.unwrap_or_else(|| Stored::new(&descriptor));
            self.store_with_unused(entity, &descriptor, own.0.as_deref(), stored, &tuned)?;
        }
        Ok(true)
    }

    /// A scene keeps the values of a type that the code has dropped, so they go there as they are.
    fn keep_block_of_missing_type(
        &mut self,
        entity: Entity,
        block: &TunedBlock,
    ) -> Result<bool, Error> {
        let (descriptor, catalog) = (&*block.descriptor, self.edit.catalog().clone());
        let origin = self.origin(entity);
        let is_named =
            |name: &str| name == descriptor.name || descriptor.was.iter().any(|it| it == name);
        let stacks = origin.iter().flat_map(|origin| origin.stacks(&catalog));
        let layers: Vec<_> = (stacks.filter(|stack| is_named(stack.type_name)))
            .flat_map(|stack| stack.layers)
            .collect();
        if layers.is_empty() {
            return Ok(false);
        }
        let (mut name, mut stored, mut values) = (None, Stored::new(descriptor), Vec::new());
        for layer in layers {
            let Some(block) = layer.stored.as_deref() else {
                continue;
            };
            values = fit(descriptor, block, Some(values)).values;
            if layer.depth == 0 {
                (name, stored) = (Some(&*layer.type_name), block.clone());
            }
        }
        require_upgraded(descriptor, &stored)?;
        for (path, value) in block.parts(descriptor, &block.values) {
            let attribute = path.locate(descriptor).map_err(refused)?.attribute;
            let whole = value_in(descriptor, &values, attribute);
            stored
                .set(descriptor, &path, value, whole)
                .map_err(refused)?;
        }
        self.store_with_unused(entity, descriptor, name, stored, &block.values)?;
        Ok(true)
    }

    /// Writes an entity's own block, which is stored under `name`, with the tuned values that are unused.
    fn store_with_unused(
        &mut self,
        entity: Entity,
        descriptor: &TypeDescriptor,
        name: Option<&str>,
        mut stored: Stored,
        tuned: &Stored,
    ) -> Result<(), Error> {
        require_upgraded(descriptor, &stored)?;
        stored.version = stored.version.max(tuned.version);
        stored.adopt_unused(descriptor, tuned);
        let mut patch = Patch::default();
        self.write_block(&mut patch, self.home(entity)?, descriptor, name, stored);
        self.apply(patch);
        Ok(())
    }
}

/// Values of two versions must not end up in one block.
fn require_upgraded(descriptor: &TypeDescriptor, stored: &Stored) -> Result<(), Error> {
    if needs_upgrade(descriptor, stored) && !stored.is_empty() {
        return Err(refused(format!(
            "the tuned values cannot be kept until the migrate function of `{}` can run",
            descriptor.name
        )));
    }
    Ok(())
}

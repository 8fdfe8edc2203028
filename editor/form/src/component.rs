//! One type on the inspected entities: its attributes, its runtime state and its actions.

use tenon_core::{Block, Command, Edit, Target, View};
use tenon_schema::{
    Action, Body, Definition, Entity, Field, MenuTarget, Path, Role, Shape, TypeDescriptor,
};

use crate::{FormPart, one_step};

/// The form of one component, menu plugin or resource, for as long as the view stays the same.
pub struct ComponentForm<'a> {
    /// Where edits go. There may be more of these than blocks.
    pub entities: &'a [Entity],
    /// The active entity's block.
    pub block: &'a Block,
    /// `None` if no loaded code has this type.
    pub descriptor: Option<&'a TypeDescriptor>,
    /// One for each inspected entity, ending with `block`.
    pub(crate) blocks: Vec<&'a Block>,
    /// The names of the first collision layers.
    pub(crate) layers: &'a [String],
}

impl<'a> ComponentForm<'a> {
    /// The form of one block. A menu plugin or a resource is on [`Entity::NONE`].
    pub fn of_block(entity: &'a Entity, block: &'a Block) -> Self {
        Self {
            entities: std::slice::from_ref(entity),
            block,
            descriptor: block.descriptor.as_deref(),
            blocks: vec![block],
            layers: &[],
        }
    }

    /// A form for each type that all the inspected entities have. It edits the whole selection.
    pub fn of_selection(view: &'a View) -> impl Iterator<Item = Self> {
        let active = view.inspected.last().into_iter();
        active
            .flat_map(|active| &active.blocks)
            .filter_map(|block| {
                let same_type = |other: &&Block| other.type_name == block.type_name;
                let blocks = (view.inspected.iter()).map(|one| one.blocks.iter().find(same_type));
                Some(Self {
                    entities: &view.selection,
                    layers: &view.layers,
                    blocks: blocks.collect::<Option<_>>()?,
                    ..Self::of_block(&Entity::NONE, block)
                })
            })
    }

    /// The attributes that are neither hidden nor menu items.
    pub fn attributes(&self) -> impl Iterator<Item = FormPart<'_>> {
        self.descriptor.into_iter().flat_map(move |descriptor| {
            let read_only = self.is_read_only();
            let parts = fields_outside_menus(descriptor).filter_map(move |index| {
                FormPart::of_field(self, index, &descriptor.fields[index], read_only)
            });
            parts.filter(FormPart::is_shown_field)
        })
    }

    /// The runtime fields, which are read-only. The view has them only in play.
    pub fn runtime_state(&self) -> impl Iterator<Item = FormPart<'_>> {
        let fields = self.descriptor.into_iter();
        let fields = fields.flat_map(|it| (it.fields.len()..).zip(&it.state));
        let parts =
            fields.filter_map(|(index, field)| FormPart::of_field(self, index, field, true));
        parts.filter(FormPart::is_shown_field)
    }

    /// The actions that get a button.
    pub fn actions(&self) -> impl Iterator<Item = &'a Action> + use<'a> {
        let descriptor = self.descriptor.filter(|it| it.role != Role::Resource);
        descriptor.into_iter().flat_map(actions_outside_menus)
    }

    /// Runs an action on every entity.
    pub fn run(&self, action: &Action) -> Command {
        self.for_all(|target| Command::Action {
            target,
            action: action.name.clone(),
        })
    }

    /// Whether every inspected entity can do without the component.
    pub fn is_removable(&self) -> bool {
        self.blocks.iter().all(|block| block.removable)
    }

    /// Unsets all that is set, if anything is, and if every entity is inspected.
    pub fn reset_all(&self) -> Option<Command> {
        let blocks = self.inspected().iter().zip(&self.blocks);
        let edits = blocks.flat_map(|(&entity, block)| {
            let unset = move |path| self.edit_of(entity, path, Edit::Unset);
            block.set.iter().map(unset)
        });
        one_step(edits).filter(|_| self.inspects_all())
    }

    /// One undo step that sends a command to every entity.
    pub fn for_all(&self, command: impl Fn(Target) -> Command) -> Command {
        let targets = (self.entities.iter()).map(|&it| Target::new(it, &self.block.type_name));
        one_step(targets.map(command)).unwrap_or(Command::Batch(Vec::new()))
    }

    /// An edit of one entity alone.
    pub fn edit_of(&self, entity: Entity, path: &Path, edit: Edit) -> Command {
        Command::Edit {
            target: Target::new(entity, &self.block.type_name),
            path: path.clone(),
            edit,
        }
    }

    /// The paths and labels of the fields that a user can set, also inside structs.
    pub fn settable_fields(&self) -> Vec<(Path, String)> {
        let fields = self.descriptor.map_or(&[][..], |it| &it.fields);
        self.settable_in(fields, &Path::default(), "")
    }

    fn settable_in(&self, fields: &[Field], outer: &Path, prefix: &str) -> Vec<(Path, String)> {
        let mut found = Vec::new();
        for field in (fields.iter()).filter(|it| !it.hints.hidden && !it.hints.read_only) {
            let path = outer.key(&field.name);
            let label = format!("{prefix}{}", field.hints.label);
            found.push((path.clone(), label.clone()));
            if let Shape::Defined(index) = field.shape
                && let Body::Struct(inner) = &self.definitions()[index as usize].body
            {
                found.extend(self.settable_in(inner, &path, &format!("{label} / ")));
            }
        }
        found
    }

    /// The structs and enums that the type's shapes refer to.
    pub fn definitions(&self) -> &'a [Definition] {
        self.descriptor.map_or(&[], |it| &it.definitions)
    }

    /// The entities whose values are in `blocks`.
    pub(crate) fn inspected(&self) -> &'a [Entity] {
        &self.entities[self.entities.len().saturating_sub(self.blocks.len())..]
    }

    /// A live resource is only shown. Its first values are on the entity of their file.
    pub(crate) fn is_read_only(&self) -> bool {
        self.entities == [Entity::NONE]
            && self.descriptor.is_some_and(|it| it.role == Role::Resource)
    }

    pub(crate) fn inspects_all(&self) -> bool {
        self.entities.len() <= self.blocks.len()
    }
}

/// Whether a menu plugin has attributes or actions that are not menu items.
pub fn has_panel(descriptor: &TypeDescriptor) -> bool {
    fields_outside_menus(descriptor).next().is_some()
        || actions_outside_menus(descriptor).next().is_some()
}

fn fields_outside_menus(descriptor: &TypeDescriptor) -> impl Iterator<Item = usize> {
    (0..descriptor.fields.len()).filter(|&it| !in_menu(descriptor, MenuTarget::Field(it as u32)))
}

fn actions_outside_menus(descriptor: &TypeDescriptor) -> impl Iterator<Item = &Action> {
    let numbered = (0..).zip(&descriptor.actions);
    numbered.filter_map(|(index, action)| {
        let targets = [MenuTarget::Command(index), MenuTarget::Toggle(index)];
        (!targets.into_iter().any(|it| in_menu(descriptor, it))).then_some(action)
    })
}

fn in_menu(descriptor: &TypeDescriptor, target: MenuTarget) -> bool {
    descriptor.menu_items.iter().any(|it| it.target == target)
}

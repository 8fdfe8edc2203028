//! As much of an engine as the tests need.

use tenon_schema::glam::Vec3;
use tenon_schema::*;

#[derive(Default)]
pub struct MockHost {
    pub geometries: Vec<Option<Geometry>>,
}

impl Host for MockHost {
    fn spawn(&mut self, space: &mut Space, _: &str) -> Result<Entity, HostError> {
        let slot = space.entities().len() as u32;
        let entity = Entity(u64::from(slot) + 1);
        space.link(slot, entity, Space::NO_SLOT);
        Ok(entity)
    }

    /// Every prefab is a root at (5, 0, 0) and a child at (0, 5, 0).
    fn instantiate(&mut self, space: &mut Space, _: &str) -> Result<Spawned, HostError> {
        let (root, leaf) = (self.spawn(space, "")?, self.spawn(space, "")?);
        self.set_parent(space, leaf, Some(root))?;
        for (entity, axis) in [(root, Vec3::X), (leaf, Vec3::Y)] {
            space.transform_mut(space.slot(entity).unwrap()).translation = axis * 5.0;
        }
        Ok(Spawned {
            root,
            entities: vec![root, leaf],
            bindings: Vec::new(),
        })
    }

    fn set_parent(
        &mut self,
        space: &mut Space,
        entity: Entity,
        parent: Option<Entity>,
    ) -> Result<(), HostError> {
        let parent = parent.map_or(Space::NO_SLOT, |parent| space.slot(parent).unwrap());
        space.link(space.slot(entity).unwrap(), entity, parent);
        Ok(())
    }

    fn children(&mut self, space: &Space, parent: Option<Entity>) -> Vec<Entity> {
        let parent = parent.map_or(Space::NO_SLOT, |parent| space.slot(parent).unwrap());
        let links = space.entities().iter().zip(space.parents());
        let children = links.filter(|&(_, &slot)| slot == parent);
        children.map(|(&entity, _)| entity).collect()
    }

    fn builtin(&mut self, space: &Space, entity: Entity, type_name: &str) -> Option<Vec<u8>> {
        assert_eq!(type_name, "Transform");
        let transform = &space.transforms()[space.slot(entity)? as usize];
        Some(tenon_schema::bytemuck::bytes_of(transform).into())
    }

    fn set_builtin(
        &mut self,
        space: &mut Space,
        entity: Entity,
        type_name: &str,
        packed: Option<&[u8]>,
    ) -> Result<(), HostError> {
        assert_eq!(type_name, "Transform");
        *space.transform_mut(space.slot(entity).unwrap()) = Transform::unpack(&mut packed.unwrap());
        Ok(())
    }

    fn set_geometry(&mut self, _: &Space, _: Instance, geometry: Option<Geometry>) {
        self.geometries.push(geometry);
    }

    fn destroy(&mut self, _: &mut Space, _: Entity) -> Vec<Entity> {
        Vec::new()
    }

    fn name(&mut self, _: &Space, _: Entity) -> Option<String> {
        None
    }

    fn set_name(&mut self, _: &Space, _: Entity, _: &str) -> Result<(), HostError> {
        Ok(())
    }

    fn find(&mut self, _: &Space, _: &str, _: u32) -> Vec<Entity> {
        Vec::new()
    }

    fn set_markers(&mut self, _: &Space, _: Instance, _: Vec<Marker>) {}

    fn draw(&mut self, _: Marker) {}

    fn read_asset(&mut self, path: &str) -> Result<Vec<u8>, HostError> {
        Err(HostError::NotFound(path.into()))
    }

    fn load_scene(&mut self, path: &str) -> Result<(), HostError> {
        Err(HostError::NotFound(path.into()))
    }

    fn reload_scene(&mut self) -> Result<(), HostError> {
        unreachable!()
    }

    fn selection(&mut self) -> Vec<Entity> {
        Vec::new()
    }

    fn select(&mut self, _: &Space, _: Vec<Entity>) {}
}

/// Implements the calls of one table. Only `signals` is used, and there are none.
macro_rules! unused_calls {
    ($_interface:ident: $(
        $(#[$_doc:meta])*
        fn $name:ident(
            $(&$space:ident $(,)?)?
            $($_argument:ident: $(&$borrowed:ident)? $($owned:ident $(<$item:ident>)?)?),*
        ) $(-> $result:ty)?;
    )*) => {$(
        #[allow(unused_variables)]
        fn $name(&mut self, $($space: &Space,)? $(_: $(&$borrowed)? $($owned $(<$item>)?)?),*) $(-> $result)? {
            unused_calls!(@body $name)
        }
    )*};
    (@body signals) => { Vec::new() };
    (@body $_name:ident) => { unreachable!() };
}

impl GameHost for MockHost {
    with_game_calls!(unused_calls);
}

impl PhysicsHost for MockHost {
    with_physics_calls!(unused_calls);
}

impl TweenHost for MockHost {
    with_tween_calls!(unused_calls);
}

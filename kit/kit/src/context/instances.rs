//! Other plugins: components, resources and events.

use tenon_schema::{Entity, Space};

use super::borrowing::Readers;
use super::{Context, Target};
use crate::runtime::TypeKey;
use crate::{Component, ComponentOrInterface, Event, Mut, Ref, Resource};

impl<'w> Context<'w> {
    /// Whether an entity has a `T`.
    #[doc = example!("let is_hostile = cx.has::<Enemy>(other);")]
    #[inline]
    pub fn has<T: ComponentOrInterface + ?Sized>(&self, target: impl Target) -> bool {
        matches!(target.slot(self.space), Some(slot) if T::is_on(self, slot))
    }

    /// Reads an entity's `T`.
    #[doc = example!("let health = cx.get::<Enemy>(other).map_or(0, |enemy| enemy.health);")]
    ///
    /// # Panics
    /// If that instance is being changed, as the one whose hook is running is.
    #[track_caller]
    #[inline]
    pub fn get<T: ComponentOrInterface + ?Sized>(&self, target: impl Target) -> Option<Ref<'w, T>> {
        T::read_on(self, target.slot(self.space)?)
    }

    /// Changes the fields of an entity's `T`. To call a method that takes `cx`, use [`with`](Self::with).
    #[doc = example!(
        "if let Some(mut enemy) = cx.get_mut::<Enemy>(other) {",
        "    enemy.health -= 10;",
        "}"
    )]
    ///
    /// # Panics
    /// If that instance is borrowed, as the one whose hook is running is.
    #[track_caller]
    pub fn get_mut<T: ComponentOrInterface + ?Sized>(
        &mut self,
        target: impl Target,
    ) -> Option<Mut<'_, T>> {
        T::write_on(self, target.slot(self.space)?)
    }

    /// Calls into an entity's `T`, with a context for that entity. `T` can be an [interface](macro@crate::interface).
    #[doc = example!(
        "cx.with(other, |enemy: &mut Enemy, cx| {",
        "    enemy.health = 0;",
        "    cx.destroy(cx.entity());",
        "});"
    )]
    ///
    /// # Panics
    /// If that instance is borrowed, as the one whose hook is running is.
    #[track_caller]
    pub fn with<T: ComponentOrInterface + ?Sized, R>(
        &mut self,
        target: impl Target,
        call: impl FnOnce(&mut T, &mut Self) -> R,
    ) -> Option<R> {
        let mut instance = T::write_on(self, target.slot(self.space)?)?;
        // The cursor stays on the caller: a fault in here is that hook's.
        let caller = self.begin_call(instance.head);
        let result = call(&mut instance, self);
        self.end_call(caller);
        Some(result)
    }

    /// Reads every `T` but the one on this entity, in the order that they were made. This entity
    /// can be moved inside the loop.
    #[doc = example!(
        "let near = |entity| cx.position_of(entity).distance(cx.position()) < 5.0;",
        "let allies = cx.others::<Enemy>().filter(|enemy| near(enemy.entity())).count();"
    )]
    #[track_caller]
    #[inline]
    pub fn others<T: Component>(&self) -> impl Iterator<Item = Ref<'w, T>> + use<'w, T> {
        Readers::of_all(self, self.slot)
    }

    /// Reads every `T`, in the order that they were made.
    #[doc = example!("let total: i32 = cx.all::<Enemy>().map(|enemy| enemy.health).sum();")]
    ///
    /// # Panics
    /// In one of `T`'s own hooks; use [`others`](Self::others) there.
    #[track_caller]
    #[inline]
    pub fn all<T: Component>(&self) -> impl Iterator<Item = Ref<'w, T>> + use<'w, T> {
        Readers::of_all(self, Space::NO_SLOT)
    }

    /// The entities that have a `T`. Nothing is borrowed, so the loop can change them.
    #[doc = example!(
        "for enemy in cx.entities_with::<Enemy>() {",
        "    cx.destroy(enemy);",
        "}"
    )]
    pub fn entities_with<T: ComponentOrInterface + ?Sized>(
        &self,
    ) -> impl Iterator<Item = Entity> + use<'w, T> {
        T::entities(self)
    }

    /// The one entity that has a `T`, unless none has.
    #[doc = example!("let boss_at = cx.only::<Enemy>().map(|boss| cx.position_of(boss));")]
    ///
    /// # Panics
    /// If several have one.
    #[track_caller]
    pub fn only<T: ComponentOrInterface + ?Sized>(&self) -> Option<Entity> {
        let mut entities = T::entities(self);
        let first = entities.next()?;
        if let Some(second) = entities.next() {
            self.refuse_several(std::any::type_name::<T>(), [first, second]);
        }
        Some(first)
    }

    #[cold]
    #[track_caller]
    fn refuse_several(&self, path: &str, entities: [Entity; 2]) -> ! {
        let [first, second] = entities.map(|entity| self.name_of(entity));
        let name = path.rsplit("::").next().unwrap_or(path);
        panic!(
            "there is more than one {name}, on \"{first}\" and \"{second}\"; use `cx.entities_with` for several"
        )
    }

    /// Gives an entity a default `T`, unless it has one, and returns it to change. Its first hooks
    /// run when the current hook returns.
    #[doc = example!("cx.add::<Enemy>(other).health = 30;")]
    ///
    /// # Panics
    /// If `T` is a kind, and the entity has another.
    #[track_caller]
    pub fn add<T: Component>(&mut self, target: impl Target) -> Mut<'_, T> {
        let (key, entity) = (TypeKey::component::<T>(), target.id());
        let found = target
            .slot(self.space)
            .and_then(|slot| self.write_on(key, slot));
        let row = match found {
            Some(row) => row,
            None => {
                let row = self.make(entity, T::default());
                self.write(row)
            }
        };
        // SAFETY: the key is `T`'s, and the row has just been marked as borrowed.
        unsafe { Mut::new(row) }
    }

    /// Gives an entity `instance`, in place of any `T` that it has.
    #[doc = example!("cx.insert(other, Enemy { health: 30 });")]
    ///
    /// # Panics
    /// If `T` is a kind, and the entity has another.
    #[track_caller]
    pub fn insert<T: Component>(&mut self, target: impl Target, instance: T) {
        self.make(target.id(), instance);
    }

    /// Removes an entity's `T`. It stops and detaches when the current hook returns.
    #[doc = example!("cx.remove::<Enemy>(other);")]
    pub fn remove<T: Component>(&mut self, target: impl Target) {
        if let Some(row) = self.row_on::<T>(target) {
            self.remove_row(row);
        }
    }

    /// Reads a resource.
    #[doc = example!("let has_won = cx.resource::<Score>().points >= 100;")]
    #[track_caller]
    #[inline]
    pub fn resource<T: Resource>(&self) -> Ref<'w, T> {
        // SAFETY: the key is `T`'s, and the row has just been marked as borrowed.
        unsafe { Ref::new(self.read_resource(TypeKey::resource::<T>())) }
    }

    /// Changes a resource.
    #[doc = example!("cx.resource_mut::<Score>().points += 5;")]
    #[track_caller]
    #[inline]
    pub fn resource_mut<T: Resource>(&self) -> Mut<'w, T> {
        // SAFETY: the key is `T`'s, and the row has just been marked as borrowed.
        unsafe { Mut::new(self.write_resource(TypeKey::resource::<T>())) }
    }

    /// Sends an event. Every instance sees it once in its next `on_update`, and once in its next
    /// `on_fixed_update`. Outside play, it is dropped.
    #[doc = example!("cx.send(Alarm { at: cx.position() });")]
    #[inline]
    pub fn send<T: Event>(&self, event: T) {
        if self.is_playing() {
            // SAFETY: the key is `T`'s, and the room is filled at once.
            unsafe {
                self.room_for_event(TypeKey::event::<T>())
                    .cast::<T>()
                    .write(event)
            };
        }
    }

    /// The events that were sent before this update pass and since the last, in order.
    #[doc = example!(
        "for alarm in cx.events::<Alarm>() {",
        "    cx.transform_mut().look_at(alarm.at);",
        "}"
    )]
    #[inline]
    pub fn events<T: Event>(&self) -> impl Iterator<Item = Ref<'w, T>> + use<'w, T> {
        Readers::of_events(self)
    }
}

//! Finds the plugin types that are linked in, with no list, and puts them in order.

use std::alloc::Layout;
use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::marker::PhantomData;

use tenon_schema::{FastMap, Packed, stored_plugin_name};

use crate::runtime::{Batch, run_batch};
use crate::{Context, MenuPlugin, Plugin, ScenePlugin, TypeInfo};

/// Makes a [`Plugin`] known to the runtime. The derives do this.
#[macro_export]
macro_rules! register {
    ($ty:ident) => {
        const _: () = {
            $crate::__private::inventory::submit!($crate::__registration!($ty));

            // A linker drops a library's object file that nothing refers to, and the registration
            // with it. An exported symbol in the same module keeps the file.
            #[unsafe(export_name = concat!("tenon_type.", module_path!(), "::", stringify!($ty), ".", line!()))]
            extern "C" fn keep() {}
        };
    };
}

/// Like [`register!`], but leaves the type out of the game.
#[cfg(tenon_editor)]
#[macro_export]
macro_rules! register_in_editor {
    ($ty:ident) => {
        $crate::register!($ty);
    };
}

/// Like [`register!`], but leaves the type out of the game.
#[cfg(not(tenon_editor))]
#[macro_export]
macro_rules! register_in_editor {
    ($ty:ident) => {
        // Checked, and counted as used, but never emitted.
        const _: $crate::__private::Registration = $crate::__registration!($ty);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __registration {
    ($ty:ident) => {{
        #[allow(unused_imports)]
        use $crate::__private::Fallback as _;
        // Being here, the loop is compiled with the type's module: its hook can be inlined, and a
        // new type does not make the compiler build every other type's loop again.
        fn run_batch(cx: &mut $crate::Context<'_>, batch: $crate::__private::Batch<'_>) {
            $crate::__private::TraitProbe::<$ty>::run_batch(cx, batch);
        }
        // SAFETY: `run_batch` only forwards.
        unsafe {
            $crate::__private::Registration::new::<$ty>(
                (
                    concat!(module_path!(), "::", stringify!($ty)),
                    file!(),
                    line!(),
                ),
                $crate::__private::TraitProbe::<$ty>::SCENE,
                run_batch,
                $crate::__private::TraitProbe::<$ty>::MENU,
            )
        }
    }};
}

/// Gives a package's type another stored name, when its own clashes.
///
/// ```
/// # mod fancy { #[derive(tenon_kit::ComponentPlugin)] pub struct Spinner; }
/// tenon_kit::alias!(fancy::Spinner as "FancySpinner");
/// ```
#[macro_export]
macro_rules! alias {
    ($ty:path as $name:literal) => {
        const _: () = {
            $crate::__private::inventory::submit!($crate::__private::Alias {
                type_id: ::core::any::TypeId::of::<$ty>(),
                name: $name,
            });

            #[unsafe(export_name = concat!("tenon_alias.", module_path!(), ".", line!()))]
            extern "C" fn keep() {}
        };
    };
}

/// One type, with its generic operations erased.
pub struct Registration {
    pub(crate) info: TypeInfo,
    /// The Rust path, the file and the line.
    pub(crate) source: (&'static str, &'static str, u32),
    pub(crate) type_id: TypeId,
    pub(crate) layout: Layout,
    pub(crate) needs_drop: bool,
    pub(crate) write_default: unsafe fn(*mut u8),
    pub(crate) erase: fn(*mut u8) -> *mut dyn AnyPlugin,
    pub(crate) scene: Option<SceneHooks>,
    pub(crate) run_batch: fn(&mut Context<'_>, Batch<'_>),
    pub(crate) menu: Option<MenuHooks>,
}

/// Another name for a type.
pub struct Alias {
    /// The type.
    pub type_id: TypeId,
    /// The name.
    pub name: &'static str,
}

inventory::collect!(Registration);
inventory::collect!(Alias);

/// A [`Plugin`] whose type is erased.
pub(crate) trait AnyPlugin: Any {
    fn field(&mut self, index: usize) -> Option<&mut dyn Packed>;
}

impl<T: Plugin> AnyPlugin for T {
    fn field(&mut self, index: usize) -> Option<&mut dyn Packed> {
        Plugin::field(self, index)
    }
}

/// Functions of a trait, unlike closures, are compiled with the module of the type that they are for.
trait Casts: Sized {
    /// # Safety
    /// There must be room for a `Self`.
    unsafe fn write_default(room: *mut u8)
    where
        Self: Default,
    {
        // SAFETY: as the caller promises.
        unsafe { room.cast::<Self>().write(Self::default()) }
    }

    fn to_any(value: *mut u8) -> *mut dyn AnyPlugin
    where
        Self: Plugin,
    {
        value.cast::<Self>()
    }

    fn to_scene(value: *mut u8) -> *mut dyn ScenePlugin
    where
        Self: ScenePlugin,
    {
        value.cast::<Self>()
    }
}

impl<T> Casts for T {}

type SceneHooks = fn(*mut u8) -> *mut dyn ScenePlugin;
type MenuHooks = fn(*mut u8) -> *mut dyn MenuPlugin;

impl Registration {
    /// Describes `T`. Only the macros call this, with `T`'s own hooks.
    ///
    /// # Safety
    /// `run_batch` must hand its arguments to [`TraitProbe`]'s and do nothing else, since a batch takes
    /// for granted that no instance is borrowed.
    pub const unsafe fn new<T: Plugin>(
        source: (&'static str, &'static str, u32),
        scene: Hooks<T, SceneHooks>,
        run_batch: fn(&mut Context<'_>, Batch<'_>),
        menu: Hooks<T, MenuHooks>,
    ) -> Self {
        Self {
            info: T::INFO,
            source,
            type_id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            needs_drop: std::mem::needs_drop::<T>(),
            write_default: T::write_default,
            erase: T::to_any,
            scene: scene.0,
            run_batch,
            menu: menu.0,
        }
    }
}

/// Hooks that are known to be `T`'s.
pub struct Hooks<T, H>(Option<H>, PhantomData<fn(T) -> T>);

/// Tells what a concrete type implements: its inherent items shadow [`Fallback`]'s where they apply.
pub struct TraitProbe<T>(PhantomData<T>);

#[expect(missing_docs, reason = "as in `Fallback`")]
impl<T: ScenePlugin> TraitProbe<T> {
    pub const SCENE: Hooks<T, SceneHooks> = Hooks(Some(T::to_scene), PhantomData);

    #[inline(always)]
    pub fn run_batch(cx: &mut Context<'_>, batch: Batch<'_>) {
        run_batch::<T>(cx, batch);
    }
}

#[expect(missing_docs, reason = "as in `Fallback`")]
impl<T: MenuPlugin> TraitProbe<T> {
    pub const MENU: Hooks<T, MenuHooks> = Hooks(Some(|value| value.cast::<T>()), PhantomData);
}

/// What a [`TraitProbe`] gives for a type that lacks a trait.
pub trait Fallback<T> {
    /// Its scene hooks.
    const SCENE: Hooks<T, SceneHooks> = Hooks(None, PhantomData);
    /// Its menu hooks.
    const MENU: Hooks<T, MenuHooks> = Hooks(None, PhantomData);

    /// Runs its update hook on some instances.
    #[inline(always)]
    fn run_batch(_cx: &mut Context<'_>, _batch: Batch<'_>) {}
}

impl<T> Fallback<T> for TraitProbe<T> {}

/// A type, and its stored name.
pub(crate) type NamedRegistration = (&'static str, &'static Registration);

fn name_of(registration: &Registration) -> &'static str {
    let aliases = inventory::iter::<Alias>().filter(|alias| alias.type_id == registration.type_id);
    let alias = aliases.map(|alias| alias.name).min();
    stored_plugin_name(alias.unwrap_or(registration.info.name))
}

/// The name that files know a type by. It is empty for one that is not registered.
pub(crate) fn stored_name(type_id: TypeId) -> &'static str {
    let mut all = inventory::iter::<Registration>();
    all.find(|it| it.type_id == type_id).map_or("", name_of)
}

impl Registration {
    /// A default instance that is in no pool.
    pub(crate) fn boxed_default(&self) -> Box<dyn AnyPlugin> {
        let room = match self.layout.size() {
            0 => std::ptr::without_provenance_mut(self.layout.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { std::alloc::alloc(self.layout) },
        };
        if room.is_null() {
            std::alloc::handle_alloc_error(self.layout);
        }
        // SAFETY: the room has the type's layout, as a box of it would, and holds a value before the box owns it.
        unsafe {
            (self.write_default)(room);
            Box::from_raw((self.erase)(room))
        }
    }
}

/// Every linked type: by name, except where `before` and `after` say otherwise. Types that those
/// put in a cycle come last, and their names are returned too.
pub(crate) fn ordered() -> (Vec<NamedRegistration>, Vec<&'static str>) {
    let mut types: Vec<NamedRegistration> = inventory::iter::<Registration>()
        .map(|r| (name_of(r), r))
        .collect();
    types.sort_by_key(|(name, registration)| (*name, registration.source));
    let index_of: FastMap<TypeId, usize> = types
        .iter()
        .enumerate()
        .map(|(index, (_, r))| (r.type_id, index))
        .collect();

    let mut followers = vec![Vec::new(); types.len()];
    let mut waits_for = vec![0_usize; types.len()];
    for (own, (_, registration)) in types.iter().enumerate() {
        let known = |ids: &'static [TypeId]| ids.iter().filter_map(|id| index_of.get(id).copied());
        let earlier = known(registration.info.after).map(|other| (other, own));
        for (first, second) in known(registration.info.before)
            .map(|other| (own, other))
            .chain(earlier)
        {
            followers[first].push(second);
            waits_for[second] += 1;
        }
    }
    let mut ready: BTreeSet<usize> = (0..types.len())
        .filter(|&index| waits_for[index] == 0)
        .collect();
    let mut order = Vec::new();
    while let Some(next) = ready.pop_first() {
        order.push(types[next]);
        for &follower in &followers[next] {
            waits_for[follower] -= 1;
            if waits_for[follower] == 0 {
                ready.insert(follower);
            }
        }
    }
    let stuck: Vec<NamedRegistration> = (0..types.len())
        .filter(|&index| waits_for[index] > 0)
        .map(|index| types[index])
        .collect();
    order.extend(&stuck);
    (order, stuck.into_iter().map(|(name, _)| name).collect())
}

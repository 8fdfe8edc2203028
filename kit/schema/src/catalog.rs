//! Every type that is loaded, checked and indexed by name.

use std::fmt;
use std::sync::Arc;

use crate::{
    Body, BuiltinId, Definition, FastMap, FastSet, Field, MenuTarget, Shape, TypeDescriptor,
    pack_value, stored_plugin_name,
};

/// The built-in types, followed by the plugins' types.
///
/// A plugin's type that is or was called like a built-in keeps that name, and the built-in goes by
/// its [qualified name](BuiltinId::qualified_name). [`stored_plugin_name`] has the exceptions.
#[derive(Clone, Debug)]
pub struct Catalog {
    types: Vec<Arc<TypeDescriptor>>,
    /// Current and earlier names.
    by_name: FastMap<String, usize>,
}

/// Why some types cannot be used together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CatalogError {
    /// Two types have one name, now or through `was`.
    Clash {
        /// The name.
        name: String,
        /// The two types' paths in the source.
        paths: [String; 2],
    },
    /// Two menu items have one path or shortcut.
    MenuClash {
        /// The path or shortcut.
        what: String,
        /// The two plugins.
        owners: [String; 2],
    },
    /// A descriptor contradicts itself.
    Invalid {
        /// The type.
        name: String,
        /// What is wrong.
        problem: String,
    },
}

impl Default for Catalog {
    fn default() -> Self {
        Self::new(Vec::new()).expect("the built-in types are valid")
    }
}

impl Catalog {
    /// Checks the plugins' types, which need not be trusted, and puts them after the built-in ones.
    pub fn new(plugin_types: Vec<TypeDescriptor>) -> Result<Self, CatalogError> {
        let builtins = BuiltinId::ALL.iter();
        let mut types = Vec::from_iter(builtins.clone().map(|id| id.descriptor().clone()));
        let mut by_name = FastMap::default();
        for id in builtins {
            by_name.insert(id.qualified_name().to_owned(), id.position());
            let is_named_so = |it: &TypeDescriptor| {
                it.name == id.name() || it.was.iter().any(|was| was == id.name())
            };
            if stored_plugin_name(id.name()) == id.name() && plugin_types.iter().any(is_named_so) {
                let hidden = Arc::make_mut(&mut types[id.position()]);
                hidden.name = id.qualified_name().into();
                hidden.label += " (Built-in)";
            } else {
                by_name.insert(id.name().to_owned(), id.position());
            }
        }
        types.extend(plugin_types.into_iter().map(Arc::new));
        for (index, descriptor) in types.iter().enumerate().skip(BuiltinId::ALL.len()) {
            check_type(descriptor).map_err(|problem| CatalogError::Invalid {
                name: descriptor.name.clone(),
                problem,
            })?;
            for name in [&descriptor.name].into_iter().chain(&descriptor.was) {
                if let Some(other) = by_name.insert(name.clone(), index)
                    && other != index
                {
                    let name = name.clone();
                    let paths = [types[other].path.clone(), descriptor.path.clone()];
                    return Err(CatalogError::Clash { name, paths });
                }
            }
        }
        check_menus(&types)?;
        Ok(Self { types, by_name })
    }

    /// A warning for each built-in whose bare name a plugin's type has taken. No file says which of
    /// the two it meant by that name.
    pub fn name_warnings(&self) -> impl Iterator<Item = String> {
        BuiltinId::ALL.iter().filter_map(|id| {
            let (name, qualified) = (id.name(), id.qualified_name());
            let owner = self.get(name).filter(|owner| owner.path != qualified)?;
            Some(format!(
                "What files store as `{name}` belongs to `{}`; the built-in is `{qualified}` here. \
                 If they meant the built-in, give your type another name with \
                 `#[plugin(name = \"Own{name}\")]`.",
                owner.path
            ))
        })
    }

    /// All the types.
    pub fn types(&self) -> &[Arc<TypeDescriptor>] {
        &self.types
    }

    /// The built-in at `position`, or `None` for a plugin's type.
    pub fn builtin(&self, position: usize) -> Option<BuiltinId> {
        BuiltinId::ALL.get(position).copied()
    }

    /// The built-in types.
    pub fn builtin_types(&self) -> &[Arc<TypeDescriptor>] {
        &self.types[..BuiltinId::ALL.len()]
    }

    /// The plugins' types.
    pub fn plugin_types(&self) -> &[Arc<TypeDescriptor>] {
        &self.types[BuiltinId::ALL.len()..]
    }

    /// The place in [`Catalog::types`] of the type that is or was called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The type that is or was called `name`.
    pub fn get(&self, name: &str) -> Option<&Arc<TypeDescriptor>> {
        Some(&self.types[self.position(name)?])
    }
}

fn check_type(descriptor: &TypeDescriptor) -> Result<(), String> {
    let definitions = &descriptor.definitions;
    if descriptor.name.is_empty() || descriptor.name.contains(['.', '$']) {
        return Err("a type's name cannot be empty or hold `.` or `$`".into());
    }
    let mut names = [&descriptor.name].into_iter().chain(&descriptor.was);
    if names.any(|name| BuiltinId::is_qualified(name)) {
        return Err("only a built-in's name starts with `tenon::`".into());
    }
    // Shapes come first: packing the defaults relies on their indices.
    let mut with_defaults: Vec<&Field> = descriptor.fields.iter().collect();
    check_fields(descriptor.columns(), definitions)?;
    for definition in definitions {
        match &definition.body {
            Body::Struct(fields) => {
                check_fields(fields.iter(), definitions)?;
                with_defaults.extend(fields);
            }
            Body::Enum { variants, .. } => {
                check_unique(variants.iter().map(|variant| (&variant.name, &variant.was)))?;
                for data in variants.iter().flat_map(|variant| &variant.data) {
                    check_shape(data, definitions)?;
                }
            }
        }
    }
    let fits =
        |shape: &Shape, value| pack_value(shape, definitions, value, &mut Vec::new()).is_ok();
    for field in with_defaults {
        if !fits(&field.shape, &field.default) {
            let name = &field.name;
            return Err(format!("the default of `{name}` does not fit its type"));
        }
    }
    for (index, definition) in definitions.iter().enumerate() {
        if matches!(&definition.body, Body::Enum { default, .. } if !fits(&Shape::Defined(index as u32), default))
        {
            let name = &definition.name;
            return Err(format!("the default of `{name}` is none of its variants"));
        }
    }
    check_unique(descriptor.actions.iter().map(|it| (&it.name, &it.was)))?;
    descriptor.menu_items.iter().try_for_each(|item| {
        let valid = match item.target {
            MenuTarget::Field(index) => descriptor
                .fields
                .get(index as usize)
                .is_some_and(|f| is_choice(&f.shape, definitions)),
            MenuTarget::Command(index) | MenuTarget::Toggle(index) => {
                (index as usize) < descriptor.actions.len()
            }
        };
        if !valid || !descriptor.role.is_menu() {
            Err(format!(
                "the menu item `{}` must be a menu plugin's bool, enum without data, or function",
                item.path
            ))
        } else if item.path.split('/').any(|part| part.trim().is_empty()) {
            Err(format!("the menu path `{}` has an empty part", item.path))
        } else {
            Ok(())
        }
    })
}

fn is_choice(shape: &Shape, definitions: &[Definition]) -> bool {
    match shape {
        Shape::Defined(index) => {
            matches!(&definitions[*index as usize].body, Body::Enum { variants, .. } if variants.iter().all(|v| v.data.is_none()))
        }
        _ => *shape == Shape::Bool,
    }
}

fn check_fields<'a>(
    fields: impl Iterator<Item = &'a Field>,
    definitions: &[Definition],
) -> Result<(), String> {
    let fields: Vec<_> = fields.collect();
    check_unique(fields.iter().map(|field| (&field.name, &field.was)))?;
    let check = |field: &Field| check_shape(&field.shape, definitions);
    fields.into_iter().try_for_each(check)
}

fn check_unique<'a>(
    members: impl Iterator<Item = (&'a String, &'a Vec<String>)>,
) -> Result<(), String> {
    let mut seen = FastSet::default();
    for name in members.flat_map(|(name, was)| [name].into_iter().chain(was)) {
        if name.is_empty() || name.contains(['.', '$', '[']) {
            return Err(format!(
                "the name `{name}` cannot be empty or hold `.`, `$` or `[`"
            ));
        }
        if !seen.insert(name) {
            return Err(format!("the name `{name}` is used twice"));
        }
    }
    Ok(())
}

/// The most items that nested arrays may hold together, since a blank value has them all.
const MAX_ARRAY_ITEMS: u64 = 1 << 24;

fn check_shape(shape: &Shape, definitions: &[Definition]) -> Result<(), String> {
    fn items(shape: &Shape, definitions: &[Definition]) -> Option<u64> {
        let count = match shape {
            Shape::Option(inner) | Shape::List(inner) | Shape::Map(inner) => {
                items(inner, definitions)?
            }
            Shape::Array(item, len) => items(item, definitions)? * u64::from(*len),
            Shape::Tuple(shapes) => shapes
                .iter()
                .map(|s| items(s, definitions))
                .sum::<Option<_>>()?,
            Shape::Defined(index) => definitions.get(*index as usize).map(|_| 1)?,
            _ => 1,
        };
        (count <= MAX_ARRAY_ITEMS).then_some(count)
    }
    items(shape, definitions).map(drop).ok_or_else(|| {
        format!(
            "a field names a missing definition, or has arrays of more than {MAX_ARRAY_ITEMS} items"
        )
    })
}

fn check_menus(types: &[Arc<TypeDescriptor>]) -> Result<(), CatalogError> {
    // For each path or shortcut: its owner, and whether it is only a submenu, which can be shared.
    let mut claims: FastMap<String, (&str, bool)> = FastMap::default();
    for descriptor in types {
        for item in &descriptor.menu_items {
            let path = |part: &str| format!("the menu path {:?}/{part}", item.root);
            let slashes = item.path.match_indices('/');
            let submenus = slashes.map(|(end, _)| (path(&item.path[..end]), true));
            let keys = item.normal_shortcut();
            let shortcut = keys.map(|keys| (format!("the shortcut {keys}"), false));
            for (what, shared) in submenus.chain([(path(&item.path), false)]).chain(shortcut) {
                if let Some((other, other_shared)) =
                    claims.insert(what.clone(), (&descriptor.name, shared))
                    && !(shared && other_shared)
                {
                    let owners = [other.into(), descriptor.name.clone()];
                    return Err(CatalogError::MenuClash { what, owners });
                }
            }
        }
    }
    Ok(())
}

impl fmt::Display for CatalogError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clash {
                name,
                paths: [first, second],
            } => write!(
                f,
                "two types are called `{name}`: `{first}` and `{second}`. Give your own another name with \
                 `#[plugin(name = \"Other{name}\")]`, or alias a package's in the plugins crate with \
                 `tenon_kit::alias!({second} as \"Other{name}\");`"
            ),
            Self::MenuClash { what, owners } => {
                let [first, second] = owners;
                write!(f, "both `{first}` and `{second}` use {what}")
            }
            Self::Invalid { name, problem } => write!(f, "the type `{name}` is invalid: {problem}"),
        }
    }
}

impl std::error::Error for CatalogError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn catalog(name: &str, was: &[&str]) -> Result<Catalog, CatalogError> {
        Catalog::new(vec![TypeDescriptor {
            name: name.into(),
            was: crate::owned(was),
            path: "plugins::Own".into(),
            ..TypeDescriptor::default()
        }])
    }

    #[test]
    fn the_builtins_are_valid() {
        for id in BuiltinId::ALL {
            let renamed = TypeDescriptor {
                name: "Copy".into(),
                ..(**id.descriptor()).clone()
            };
            assert_eq!(check_type(&renamed), Ok(()), "{id:?}");
        }
    }

    #[test]
    fn a_plugins_type_can_be_called_like_any_builtin() {
        for id in BuiltinId::ALL {
            let rust_name = format!("{id:?}");
            let name = stored_plugin_name(&rust_name);
            for catalog in [catalog(name, &[]), catalog("Own", &[name])] {
                let catalog = catalog.unwrap();
                assert_eq!(catalog.get(name).unwrap().path, "plugins::Own");
                let stored = &catalog.types()[id.position()].name;
                assert_eq!(catalog.position(stored), Some(id.position()));
                assert_eq!(catalog.position(id.qualified_name()), Some(id.position()));
                let is_ambiguous = name == id.name();
                assert_eq!(catalog.name_warnings().count(), usize::from(is_ambiguous));
            }
        }
    }

    #[test]
    fn no_plugin_takes_the_name_of_a_later_builtin() {
        assert!(catalog("tenon::Later", &[]).is_err());
        assert!(catalog("Own", &["tenon::Later"]).is_err());
    }
}

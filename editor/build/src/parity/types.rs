//! Works out the names of types, as far as the user's own declarations spell them.
//!
//! References, and wrappers such as `Box` and `Option`, count as what they hold.

use std::collections::{HashMap, HashSet};

use super::source::GameSource;
use super::tokens::LIFETIME;

pub(super) const HASH_TYPES: [&str; 2] = ["HashMap", "HashSet"];
/// Other crates' names for the same types with another hasher start with these.
const HASHER_PREFIXES: [&str; 4] = ["", "Fx", "A", "Fnv"];
const WRAPPERS: [&str; 12] = [
    "Box", "Rc", "Arc", "RefCell", "Mutex", "RwLock", "LazyLock", "Option", "Result", "Ref", "Mut",
    "RefMut",
];

/// The types, fields and functions of all the sources, by their names.
#[derive(Default)]
pub(super) struct Declarations<'a> {
    own_types: HashSet<&'a str>,
    /// The type of each member, by its owner and its name. Aliases, statics and free functions have
    /// the owner `""`. It is `None` where two declarations disagree.
    members: HashMap<(&'a str, DeclaredMember<'a>), Option<&'a str>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum DeclaredMember<'a> {
    Alias(&'a str),
    Value(&'a str),
    Function(&'a str),
}

impl<'a> Declarations<'a> {
    pub fn of(sources: &[GameSource<'a>]) -> Self {
        let mut declarations = Self::default();
        sources.iter().for_each(|source| declarations.read(source));
        declarations
    }

    fn read(&mut self, source: &GameSource<'a>) {
        let tokens = &source.tokens;
        let (mut owner, mut owner_ends) = ("", 0);
        for at in tokens.indices() {
            if let Some((name, body)) = source.implemented(at) {
                (owner, owner_ends) = (name, tokens.after(body));
            }
            let (owner, name) = (if at < owner_ends { owner } else { "" }, tokens.at(at + 1));
            let rest = || tokens.after_generics(at + 2);
            match tokens.at(at) {
                "enum" => _ = self.own_types.insert(name),
                "struct" => {
                    self.own_types.insert(name);
                    self.read_fields(source, name, rest());
                }
                "type" if tokens.at(rest()) == "=" => {
                    let aliased = type_at(source, rest() + 1);
                    self.declare(owner, DeclaredMember::Alias(name), aliased);
                }
                "static" if tokens.at(at + 2) == ":" => {
                    self.declare("", DeclaredMember::Value(name), type_at(source, at + 3));
                }
                "fn" => {
                    let returned = match returned_by(source, at) {
                        "Self" => owner,
                        other => other,
                    };
                    self.declare(owner, DeclaredMember::Function(name), returned);
                }
                _ => {}
            }
        }
    }

    fn read_fields(&mut self, source: &GameSource<'a>, owner: &'a str, body: usize) {
        let tokens = &source.tokens;
        if tokens.at(body) == "(" {
            let first = body + 1 + usize::from(tokens.at(body + 1) == "pub");
            self.declare(owner, DeclaredMember::Value("0"), type_at(source, first));
        } else if tokens.at(body) == "{" {
            for at in tokens.typed_names(body + 1) {
                let field = DeclaredMember::Value(tokens.at(at));
                self.declare(owner, field, type_at(source, at + 2));
            }
        }
    }

    fn declare(&mut self, owner: &'a str, member: DeclaredMember<'a>, type_name: &'a str) {
        let known = (self.members.entry((owner, member))).or_insert(Some(type_name));
        known.take_if(|it| *it != type_name);
    }

    /// The type of a field or a static, or that a function returns. It is `""` if unknown.
    pub fn type_of(&self, owner: &'a str, member: DeclaredMember<'a>) -> &'a str {
        let known = self.members.get(&(owner, member)).copied();
        known.flatten().unwrap_or_default()
    }

    pub fn is_own(&self, type_name: &str) -> bool {
        self.own_types.contains(type_name)
    }

    pub fn is_hash(&self, type_name: &'a str) -> bool {
        let name = match self.type_of("", DeclaredMember::Alias(type_name)) {
            "" => type_name,
            aliased => aliased,
        };
        let mut prefixes = HASH_TYPES.iter().filter_map(|it| name.strip_suffix(it));
        prefixes.any(|prefix| HASHER_PREFIXES.contains(&prefix)) && !self.is_own(name)
    }
}

/// The name of the type that is written at `index`, or `""` for a tuple or the like.
pub(super) fn type_at<'a>(source: &GameSource<'a>, mut index: usize) -> &'a str {
    let tokens = &source.tokens;
    loop {
        while matches!(tokens.at(index), "&" | "mut" | "::" | "," | LIFETIME) {
            index += 1;
        }
        if !tokens.is_word(index) {
            return "";
        }
        index = source.end_of_path(index);
        if !WRAPPERS.contains(&source.name(index)) || tokens.at(index + 1) != "<" {
            return source.name(index);
        }
        index += 2;
    }
}

/// The type that the `fn` at `index` returns.
pub(super) fn returned_by<'a>(source: &GameSource<'a>, index: usize) -> &'a str {
    let arrow = source.tokens.after(source.tokens.after_generics(index + 2));
    match source.tokens.at(arrow) {
        "->" => type_at(source, arrow + 1),
        _ => "",
    }
}

//! Finds where a hash map or set is gone through, and its order can matter.

use std::ops::Range;

use super::Hazard;
use super::source::GameSource;
use super::types::DeclaredMember::{Function, Value};
use super::types::{Declarations, returned_by, type_at};

#[rustfmt::skip]
const ITERATORS: [&str; 13] = [
    "iter", "iter_mut", "into_iter", "keys", "into_keys", "values", "values_mut", "into_values",
    "drain", "union", "intersection", "difference", "symmetric_difference",
];
/// Methods that give their receiver's type, once wrappers are ignored.
#[rustfmt::skip]
const SAME_TYPE: [&str; 10] = [
    "clone", "borrow", "borrow_mut", "lock", "as_ref", "as_mut", "unwrap", "expect",
    "unwrap_or_default", "to_owned",
];
/// Methods that give the `T` of their `::<T>`.
const NAMED_TYPE: [&str; 5] = ["collect", "get", "get_mut", "resource", "resource_mut"];
const CONSTRUCTORS: [&str; 5] = ["new", "default", "with_capacity", "from", "from_iter"];
/// Steps of an iterator that treat each item alone.
#[rustfmt::skip]
const ITEMWISE: [&str; 7] = ["map", "filter", "filter_map", "flat_map", "flatten", "copied", "cloned"];
/// Ends of an iterator whose result is the same in any order.
const ORDERLESS: [&str; 6] = ["count", "len", "any", "all", "min", "max"];
/// Their sums round differently in another order.
const FLOAT_TYPES: [&str; 5] = ["f32", "f64", "Vec2", "Vec3", "Vec4"];

/// The index of each token that starts such a pass.
pub(super) fn find<'a>(
    source: &GameSource<'a>,
    declarations: &Declarations<'a>,
) -> Vec<(usize, Hazard<'static>)> {
    let mut walk = HashOrderScan {
        source,
        declarations,
        locals: Vec::new(),
        block_ends: Vec::new(),
        owner: "",
        returned: "",
        binding: None,
        next_loop: None,
    };
    let found = source.tokens.indices().filter_map(|at| walk.visit(at));
    found.map(|at| (at, Hazard::HashOrder)).collect()
}

/// What is known at one point of a pass over a file's tokens. An unknown type is `""`.
struct HashOrderScan<'s, 'a> {
    source: &'s GameSource<'a>,
    declarations: &'s Declarations<'a>,
    locals: Vec<LocalVariable<'a>>,
    block_ends: Vec<usize>,
    /// The type of `self`.
    owner: &'a str,
    /// The type that the function returns.
    returned: &'a str,
    /// The last `let`.
    binding: Option<LetBinding<'a>>,
    next_loop: Option<ForLoop>,
}

struct LocalVariable<'a> {
    name: &'a str,
    type_name: &'a str,
    scope: Range<usize>,
}

struct LetBinding<'a> {
    name: &'a str,
    annotation: &'a str,
    value: Range<usize>,
}

/// The parts of a `for`.
struct ForLoop {
    pattern: Range<usize>,
    items: usize,
    body: usize,
}

/// A variable or a call, with the fields and methods that follow it.
struct MemberChain<'a> {
    type_name: &'a str,
    end: usize,
    /// The method that goes through a hash type. The chain then ends after it.
    iterator: Option<usize>,
}

impl<'a> HashOrderScan<'_, 'a> {
    /// Takes in the token at `at`, and gives the one to warn of.
    fn visit(&mut self, at: usize) -> Option<usize> {
        let tokens = &self.source.tokens;
        match tokens.at(at) {
            "{" => self.block_ends.push(tokens.after(at)),
            "}" => {
                self.block_ends.pop();
                self.locals.retain(|local| local.scope.end > at + 1);
            }
            "impl" => self.owner = self.source.implemented(at)?.0,
            "fn" => self.enter_function(at),
            "let" => self.enter_let(at),
            "for" => self.enter_loop(at),
            "|" if matches!(tokens.before(at, 1), "(" | "," | "=" | "move") => {
                let parameters = at + 1..tokens.find(at + 1, &["|"]);
                self.bind(parameters, "", at..tokens.find(at, &[";"]));
            }
            _ if tokens.is_word(at) && !matches!(tokens.before(at, 1), "." | "::") => {
                return self.order_that_matters(at);
            }
            _ => {}
        }
        None
    }

    fn enter_function(&mut self, at: usize) {
        let tokens = &self.source.tokens;
        let parameters = tokens.after_generics(at + 2);
        if tokens.is_word(at + 1) && tokens.at(parameters) == "(" {
            self.returned = returned_by(self.source, at);
            let body = tokens.find(parameters, &["{", ";"]);
            for name in tokens.typed_names(parameters + 1) {
                let type_name = type_at(self.source, name + 2);
                self.bind(name..name + 1, type_name, body..tokens.after(body));
            }
        }
    }

    fn enter_let(&mut self, at: usize) {
        let tokens = &self.source.tokens;
        let pattern = at + 1..tokens.find(at, &[":", "=", ";"]);
        let annotation = match tokens.at(pattern.end) {
            ":" => type_at(self.source, pattern.end + 1),
            _ => "",
        };
        let start = tokens.find(pattern.end, &["=", ";"]) + 1;
        let (end, scope_end) = if matches!(tokens.before(at, 1), "if" | "while" | "&") {
            let body = tokens.find(start, &["{"]);
            (body, tokens.after(body))
        } else {
            let block_end = self.block_ends.last().copied().unwrap_or_default();
            (tokens.find(pattern.end, &[";"]), block_end)
        };
        let mut names: Vec<_> = tokens.texts(pattern.clone()).collect();
        names.retain(|it| !matches!(*it, "mut" | "Some" | "Ok" | "(" | ")"));
        let chain = self.chain(self.after_borrows(start));
        let type_name = match (names.len(), annotation) {
            (1, "") if chain.end == end || tokens.at(chain.end) == "else" => chain.type_name,
            (1, _) => annotation,
            _ => "",
        };
        self.bind(pattern, type_name, end..scope_end);
        self.binding = Some(LetBinding {
            name: names.first().copied().unwrap_or_default(),
            annotation,
            value: start..end,
        });
    }

    fn enter_loop(&mut self, at: usize) {
        let tokens = &self.source.tokens;
        let pattern = at + 1..tokens.find(at, &["in", ";", "impl", "fn"]);
        if tokens.at(pattern.end) == "in" {
            let body = tokens.find(pattern.end, &["{"]);
            self.bind(pattern.clone(), "", body..tokens.after(body));
            self.next_loop = Some(ForLoop {
                items: self.after_borrows(pattern.end + 1),
                pattern,
                body,
            });
        }
    }

    /// Makes a local of each word of `pattern`.
    fn bind(&mut self, pattern: Range<usize>, type_name: &'a str, scope: Range<usize>) {
        let tokens = &self.source.tokens;
        let is_variable = |name: &&str| name.starts_with(char::is_lowercase) && *name != "mut";
        for name in tokens.texts(pattern).filter(is_variable) {
            self.locals.push(LocalVariable {
                name,
                type_name,
                scope: scope.clone(),
            });
        }
    }

    fn after_borrows(&self, start: usize) -> usize {
        let is_borrow = |&at: &usize| matches!(self.source.tokens.at(at), "&" | "mut" | "*");
        start + (start..).take_while(is_borrow).count()
    }

    fn type_of_variable(&self, at: usize) -> &'a str {
        let name = self.source.tokens.at(at);
        let is_it = |local: &&LocalVariable| local.name == name && local.scope.contains(&at);
        match self.locals.iter().rfind(is_it) {
            Some(local) => local.type_name,
            None if name == "self" => self.owner,
            None => self.declarations.type_of("", Value(name)),
        }
    }

    /// The type of the variable, the call or the struct at `start`, and the index after it.
    fn head(&self, start: usize) -> (&'a str, usize) {
        let (source, tokens) = (self.source, &self.source.tokens);
        let mut last = source.end_of_path(start);
        let mut owner = match last > start {
            true => source.name(last - 2),
            false => "",
        };
        if tokens.are(last + 1, &["::", "<"]) {
            let after = tokens.after_generics(last + 2);
            if tokens.at(after) == "::" {
                (owner, last) = (source.name(last), after + 1);
            }
        }
        if tokens.at(last + 1) != "(" {
            return (self.type_of_variable(last), last + 1);
        }
        let (name, end) = (tokens.at(last), tokens.after(last + 1));
        let owner = match owner {
            "Self" => self.owner,
            _ if owner.starts_with(char::is_uppercase) => owner,
            _ => "",
        };
        match self.declarations.type_of(owner, Function(name)) {
            "" if CONSTRUCTORS.contains(&name) => (owner, end),
            "" if name == "take" && tokens.before(last, 2) == "mem" => {
                let taken = self.after_borrows(last + 2);
                let chain = self.follow(self.type_of_variable(taken), taken + 1);
                let is_whole = chain.end + 1 == end;
                (if is_whole { chain.type_name } else { "" }, end)
            }
            returned => (returned, end),
        }
    }

    fn chain(&self, start: usize) -> MemberChain<'a> {
        let (type_name, end) = self.head(start);
        self.follow(type_name, end)
    }

    /// Follows the fields and methods from `end` on, of a value of `type_name`.
    fn follow(&self, mut type_name: &'a str, mut end: usize) -> MemberChain<'a> {
        let (tokens, declared) = (&self.source.tokens, self.declarations);
        let mut iterator = None;
        while matches!(tokens.at(end), "." | "?") && iterator.is_none() {
            if tokens.at(end) == "?" {
                end += 1;
                continue;
            }
            let name = tokens.at(end + 1);
            let Some((named_type, after)) = self.method_call(end) else {
                (type_name, end) = (declared.type_of(type_name, Value(name)), end + 2);
                continue;
            };
            iterator =
                (ITERATORS.contains(&name) && declared.is_hash(type_name)).then_some(end + 1);
            type_name = match type_name {
                _ if NAMED_TYPE.contains(&name) && !named_type.is_empty() => named_type,
                _ if SAME_TYPE.contains(&name) => type_name,
                "" => "",
                owner => declared.type_of(owner, Function(name)),
            };
            end = after;
        }
        MemberChain {
            type_name,
            end,
            iterator,
        }
    }

    /// If `dot` starts a call, the type in its `::<…>` and the index after its arguments.
    fn method_call(&self, dot: usize) -> Option<(&'a str, usize)> {
        let (source, tokens) = (self.source, &self.source.tokens);
        let (named_type, arguments) = match tokens.at(dot + 2) {
            "::" => (type_at(source, dot + 4), tokens.after_generics(dot + 3)),
            _ => ("", dot + 2),
        };
        (tokens.at(dot) == "." && tokens.at(arguments) == "(")
            .then(|| (named_type, tokens.after(arguments)))
    }

    fn order_that_matters(&self, start: usize) -> Option<usize> {
        let chain = self.chain(start);
        let in_loop = self.next_loop.as_ref().filter(|it| it.items == start);
        let harmless = match (in_loop.filter(|it| it.body == chain.end), chain.iterator) {
            (Some(_), None) if !self.declarations.is_hash(chain.type_name) => true,
            (Some(over_items), _) => self.changes_only_its_items(over_items),
            (None, Some(_)) => self.forgets_order(start, chain.end),
            (None, None) => true,
        };
        (!harmless).then(|| chain.iterator.unwrap_or(start))
    }

    /// Whether each statement of the loop works on the loop's own variables, and draws no random number.
    fn changes_only_its_items(&self, over_items: &ForLoop) -> bool {
        let tokens = &self.source.tokens;
        let is_item = |at| {
            let mut names = tokens.texts(over_items.pattern.clone());
            tokens.is_word(at) && names.any(|name| name == tokens.at(at))
        };
        (over_items.body + 1..tokens.after(over_items.body)).all(|at| {
            let word = tokens.at(at);
            let starts_statement = matches!(tokens.before(at, 1), "{" | "}" | ";");
            let is_local = matches!(word, "if" | "else" | "let" | "continue" | "}")
                || is_item(self.after_borrows(at));
            let has_effects = word.contains("rng")
                || (tokens.is_word(at) && self.type_of_variable(at) == "Context")
                || tokens.are(at, &["&", "mut"]);
            (is_local || !starts_statement) && !has_effects
        })
    }

    /// Whether the iterator that reaches from `start` to `end` leads to the same in any order.
    fn forgets_order(&self, start: usize, mut end: usize) -> bool {
        let tokens = &self.source.tokens;
        let is_unordered = |name| self.declarations.is_hash(name) || name.starts_with("BTree");
        while let Some((named_type, after)) = self.method_call(end) {
            let name = tokens.at(end + 1);
            if ITEMWISE.contains(&name) {
                end = after;
                continue;
            }
            let binding = (self.binding.as_ref()).filter(|it| it.value == (start..after));
            let result = match (named_type, binding) {
                ("", Some(binding)) => binding.annotation,
                ("", None) if tokens.at(after) == "}" => self.returned,
                _ => named_type,
            };
            return match name {
                "sum" | "product" => !FLOAT_TYPES.contains(&result),
                "collect" => is_unordered(result) || binding.is_some_and(|it| self.is_sorted(it)),
                _ => ORDERLESS.contains(&name),
            };
        }
        false
    }

    /// Whether the statement after a `let` sorts what it bound.
    fn is_sorted(&self, binding: &LetBinding) -> bool {
        let (tokens, end) = (&self.source.tokens, binding.value.end);
        tokens.are(end, &[";", binding.name, "."]) && tokens.at(end + 3).starts_with("sort")
    }
}

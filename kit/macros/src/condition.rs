//! Reads `show_if = ...`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{BinOp, Error, Expr, Path, Result, Token, UnOp};

use crate::fields::ParsedField;

const FORMS: &str = "write `flag`, `!flag`, `kind == Kind::A`, `kind != Kind::A`, \
                     `matches!(kind, Kind::A | Kind::B)` or `option.is_some()`";

struct Test {
    sibling: Expr,
    /// None for a `bool`.
    variants: Vec<Path>,
    negated: bool,
}

/// The value of `FieldInfo::show_if`. It fails to compile unless the sibling's type has such cases.
pub(crate) fn read(written: &Expr, fields: &[ParsedField<'_>]) -> Result<TokenStream> {
    let Test {
        sibling,
        variants,
        negated,
    } = test(written)?;
    let name = match &sibling {
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    };
    let name = name
        .ok_or_else(|| Error::new_spanned(&sibling, FORMS))?
        .unraw()
        .to_string();
    let is_it = |it: &&ParsedField<'_>| it.name == name && it.marker("state").is_none();
    let missing = || {
        Error::new_spanned(
            &sibling,
            format!("there is no attribute `{name}` beside this one"),
        )
    };
    let ty = &fields.iter().find(is_it).ok_or_else(missing)?.syntax.ty;
    let last = |path: &Path| Some(path.segments.last()?.ident.unraw().to_string());
    let (cases, check) = match variants.is_empty() {
        true => (vec!["true".into()], quote!(*#sibling)),
        false => (
            variants.iter().filter_map(last).collect(),
            quote!(::core::matches!(#sibling, #(#variants { .. })|*)),
        ),
    };
    Ok(quote!({
        let _: fn(&#ty) -> bool = |#sibling| #check;
        ::core::option::Option::Some((#name, &[#(#cases),*], #negated))
    }))
}

fn test(written: &Expr) -> Result<Test> {
    let of = |sibling: &Expr, variants, negated| Test {
        sibling: sibling.clone(),
        variants,
        negated,
    };
    Ok(match written {
        Expr::Path(_) => of(written, Vec::new(), false),
        Expr::Paren(inner) => test(&inner.expr)?,
        Expr::Group(inner) => test(&inner.expr)?,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
            let inner = test(&unary.expr)?;
            Test {
                negated: !inner.negated,
                ..inner
            }
        }
        Expr::Binary(both) if matches!(both.op, BinOp::Eq(_) | BinOp::Ne(_)) => {
            let Expr::Path(variant) = &*both.right else {
                return Err(Error::new_spanned(&both.right, FORMS));
            };
            of(
                &both.left,
                vec![variant.path.clone()],
                matches!(both.op, BinOp::Ne(_)),
            )
        }
        Expr::MethodCall(call) if call.method == "is_some" || call.method == "is_none" => {
            let some = syn::parse_quote!(::core::option::Option::Some);
            of(&call.receiver, vec![some], call.method == "is_none")
        }
        Expr::Macro(call) if call.mac.path.is_ident("matches") => {
            call.mac.parse_body_with(|input: ParseStream<'_>| {
                let (sibling, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
                let variants =
                    Punctuated::<Path, Token![|]>::parse_separated_nonempty_with(input, variant)?;
                Ok(of(&sibling, variants.into_iter().collect(), false))
            })?
        }
        _ => return Err(Error::new_spanned(written, FORMS)),
    })
}

/// A variant's path. Its data may follow, if all of that is left open.
fn variant(input: ParseStream<'_>) -> Result<Path> {
    let path = Path::parse_mod_style(input)?;
    if !input.is_empty() && !input.peek(Token![|]) {
        let data: proc_macro2::Group = input.parse()?;
        if !data
            .stream()
            .to_token_stream()
            .to_string()
            .chars()
            .all(|it| "._, ".contains(it))
        {
            return Err(Error::new_spanned(
                data,
                "a condition tests only the variant; write `..` for its data",
            ));
        }
    }
    Ok(path)
}

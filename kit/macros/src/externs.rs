//! Keeps dependencies that no source names from being left out of the link.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

/// Names every direct dependency of the crate being compiled.
///
/// rustc links only crates that the source mentions, so a package of plugins would otherwise vanish
/// without a word. A macro runs inside rustc, whose arguments are the one place that lists them.
pub(crate) fn mention_all() -> TokenStream {
    let arguments: Vec<String> = std::env::args_os()
        .map(|argument| argument.to_string_lossy().into_owned())
        .flat_map(
            |argument| match argument.strip_prefix('@').map(std::fs::read_to_string) {
                // Cargo moves a long command line into a file.
                Some(Ok(lines)) => lines.lines().map(String::from).collect(),
                _ => vec![argument],
            },
        )
        .collect();
    let names = arguments
        .windows(2)
        .filter(|pair| pair[0] == "--extern")
        .filter_map(|pair| {
            let (name, _path) = pair[1].split_once('=')?;
            syn::parse_str::<Ident>(name.rsplit(':').next()?).ok()
        });
    quote!(#(use ::#names as _;)*)
}

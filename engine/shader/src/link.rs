//! Joins a shader and what it imports, and finds the way back to their lines.

use std::borrow::Cow;
use std::cell::RefCell;

use wesl::syntax::{
    CompoundStatement, GlobalDeclaration, GlobalDeclarationNode, PathOrigin, Span, Statement,
};
use wesl::{CompileOptions, Diagnostic, Mangler, ModulePath, ResolveError, Resolver};

use crate::{ShaderError, limits};

/// Gives a file's contents, or says why not.
pub(crate) type ReadFile<'a> = dyn FnMut(&str) -> Result<Vec<u8>, String> + Send + 'a;

/// Comes between an author's name and the index of its file.
const SUFFIX: &str = "_tenon";

/// The path and the text of each file that was read. The shader's own is first.
#[derive(Default)]
pub(crate) struct Sources(Vec<(String, String)>);

/// Every declaration that the shader can reach.
pub(crate) fn link(
    path: &str,
    read: &mut ReadFile,
) -> Result<(Vec<GlobalDeclarationNode>, Sources), ShaderError> {
    let files = Files {
        root: path,
        read: RefCell::new(read),
        sources: RefCell::default(),
        refusal: RefCell::default(),
    };
    let options = CompileOptions {
        validate: false,
        mangle_root: true,
        keep_root: true,
        ..CompileOptions::default()
    };
    let linked = wesl::compile(&module_path(path), &files, &files, &options);
    let unit = linked.map_err(|error| files.explain(error.into()))?.syntax;
    let sources = files.sources.into_inner();
    match unit.global_directives.first() {
        Some(directive) => Err(sources.error_at(0, 0, format!("`{directive}` is not supported"))),
        None => Ok((unit.global_declarations, sources)),
    }
}

/// The name that a declaration in the shader's own file has once it is linked.
pub(crate) fn linked_name(name: &str) -> String {
    format!("{name}{SUFFIX}0_")
}

/// The author's name for a declaration, and the index of its file.
pub(crate) fn origin(declaration: &GlobalDeclaration) -> (String, usize) {
    let linked = match declaration {
        GlobalDeclaration::Declaration(it) => it.ident.to_string(),
        GlobalDeclaration::TypeAlias(it) => it.ident.to_string(),
        GlobalDeclaration::Struct(it) => it.ident.to_string(),
        GlobalDeclaration::Function(it) => it.ident.to_string(),
        GlobalDeclaration::Void | GlobalDeclaration::ConstAssert(_) => String::new(),
    };
    let (name, file) = linked.rsplit_once(SUFFIX).unwrap_or_default();
    (name.into(), file.trim_end_matches('_').parse().unwrap_or(0))
}

/// The blocks directly inside a statement.
pub(crate) fn blocks_of(statement: &mut Statement) -> Vec<&mut CompoundStatement> {
    match statement {
        Statement::Compound(block) => vec![block],
        Statement::If(it) => {
            let others = it.else_if_clauses.iter_mut().map(|it| &mut it.body);
            let last = it.else_clause.iter_mut().map(|it| &mut it.body);
            [&mut it.if_clause.body]
                .into_iter()
                .chain(others)
                .chain(last)
                .collect()
        }
        Statement::Switch(it) => it.clauses.iter_mut().map(|it| &mut it.body).collect(),
        Statement::Loop(it) => {
            let continuing = it.continuing.iter_mut().map(|it| &mut it.body);
            [&mut it.body].into_iter().chain(continuing).collect()
        }
        Statement::For(it) => vec![&mut it.body],
        Statement::While(it) => vec![&mut it.body],
        _ => Vec::new(),
    }
}

/// Where each statement of a declaration is, outer ones first.
fn statement_spans(mut declaration: GlobalDeclaration) -> Vec<Span> {
    fn add(block: &mut CompoundStatement, spans: &mut Vec<Span>) {
        for statement in block
            .statements
            .iter_mut()
            .filter(|it| !matches!(it.node(), Statement::Void))
        {
            spans.push(statement.span());
            blocks_of(statement)
                .into_iter()
                .for_each(|it| add(it, spans));
        }
    }
    let mut spans = Vec::new();
    if let GlobalDeclaration::Function(function) = &mut declaration {
        add(&mut function.body, &mut spans);
    }
    spans
}

impl Sources {
    pub(crate) fn text(&self, file: usize) -> &str {
        &self.0[file].1
    }

    pub(crate) fn error_at(
        &self,
        file: usize,
        offset: usize,
        message: impl Into<String>,
    ) -> ShaderError {
        let (path, text) = &self.0[file];
        let unlinked = |message: String, file| message.replace(&format!("{SUFFIX}{file}_"), "");
        ShaderError {
            file: path.clone(),
            line: 1 + text.bytes().take(offset).filter(|&it| it == b'\n').count(),
            message: (0..self.0.len()).fold(message.into(), unlinked),
        }
    }

    pub(crate) fn error_in(
        &self,
        declaration: &GlobalDeclarationNode,
        message: impl Into<String>,
    ) -> ShaderError {
        self.error_at(origin(declaration).1, declaration.span().start, message)
    }

    /// For an error at `offset` in the printed form of `declaration`. That is read again, and has
    /// the same statements.
    pub(crate) fn error_in_printed(
        &self,
        declaration: &GlobalDeclarationNode,
        offset: usize,
        message: String,
    ) -> ShaderError {
        let printed = declaration
            .to_string()
            .parse()
            .map(statement_spans)
            .unwrap_or_default();
        let pairs = printed
            .into_iter()
            .zip(statement_spans(declaration.node().clone()));
        let innermost = pairs
            .rev()
            .find(|(printed, _)| printed.range().contains(&offset));
        let span = innermost.map_or(declaration.span(), |(_, written)| written);
        self.error_at(origin(declaration).1, span.start, message)
    }
}

struct Files<'a, 'b> {
    root: &'a str,
    read: RefCell<&'a mut ReadFile<'b>>,
    sources: RefCell<Sources>,
    /// Why a file was not given to wesl.
    refusal: RefCell<Option<ShaderError>>,
}

impl Files<'_, '_> {
    fn file_of(&self, module: &ModulePath) -> String {
        let inner = module.components.join("/");
        match &module.origin {
            _ if *module == module_path(self.root) => self.root.into(),
            PathOrigin::Package(package) => format!("assets/@{package}/{inner}.wgsl"),
            PathOrigin::Absolute => format!("assets/{inner}.wgsl"),
            PathOrigin::Relative(levels) => format!("assets/{}{inner}.wgsl", "../".repeat(*levels)),
        }
    }

    fn index_of(&self, module: &ModulePath) -> Option<usize> {
        let file = self.file_of(module);
        self.sources
            .borrow()
            .0
            .iter()
            .position(|(path, _)| *path == file)
    }

    fn open(&self, module: &ModulePath) -> Result<String, ShaderError> {
        let file = self.file_of(module);
        let bytes = (self.read.borrow_mut())(&file);
        let text = bytes.and_then(|it| String::from_utf8(it).map_err(|_| "it is not UTF-8".into()));
        let text = text.map_err(|cause| {
            let name = module.components.last().map_or("", String::as_str);
            self.error_at_import(name, format!("cannot read {file}: {cause}"))
        })?;
        let (mut sources, text) = (
            self.sources.borrow_mut(),
            text.trim_start_matches('\u{feff}'),
        );
        sources.0.push((file, text.into()));
        let total = sources.0.iter().map(|(_, text)| text.len()).sum();
        limits::check_text(text, total)
            .map_err(|(at, why)| sources.error_at(sources.0.len() - 1, at, why))?;
        Ok(text.into())
    }

    /// wesl does not say where an import is, so this takes the first place that has its name.
    fn error_at_import(&self, name: &str, message: String) -> ShaderError {
        let sources = self.sources.borrow();
        let mut files = sources.0.iter().enumerate();
        match files.find_map(|(file, (_, text))| Some((file, text.find(&format!("::{name}"))?))) {
            Some((file, offset)) => sources.error_at(file, offset, message),
            None => ShaderError {
                file: self.root.into(),
                line: 1,
                message,
            },
        }
    }

    fn explain(&self, diagnostic: Diagnostic<wesl::Error>) -> ShaderError {
        let (message, detail) = (diagnostic.error.to_string(), &diagnostic.detail);
        let file = detail.module_path.as_ref().and_then(|it| self.index_of(it));
        match (
            self.refusal.take(),
            &*diagnostic.error,
            file.zip(detail.span),
        ) {
            (Some(refusal), ..) => refusal,
            (_, wesl::Error::ImportError(wesl::ImportError::MissingDecl(_, name)), _) => {
                self.error_at_import(name, message)
            }
            (.., Some((file, span))) => self.sources.borrow().error_at(file, span.start, message),
            _ => self
                .sources
                .borrow()
                .error_at(file.unwrap_or(0), 0, message),
        }
    }
}

impl Resolver for Files<'_, '_> {
    fn resolve_source<'a>(&'a self, module: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        self.open(module).map(Cow::Owned).map_err(|refusal| {
            self.refusal.replace(Some(refusal));
            ResolveError::ModuleNotFound(module.clone(), String::new())
        })
    }
}

impl Mangler for Files<'_, '_> {
    fn mangle(&self, module: &ModulePath, name: &str) -> String {
        format!("{name}{SUFFIX}{}_", self.index_of(module).unwrap_or(0))
    }
}

fn module_path(file: &str) -> ModulePath {
    let inner = file.strip_prefix("assets/").unwrap_or(file);
    let inner = inner.rsplit_once('.').map_or(inner, |(stem, _)| stem);
    let (origin, inner) = match inner.strip_prefix('@').and_then(|it| it.split_once('/')) {
        Some((package, inner)) => (PathOrigin::Package(package.into()), inner),
        None => (PathOrigin::Absolute, inner),
    };
    ModulePath {
        origin,
        components: inner.split('/').map(String::from).collect(),
    }
}

//! Reads a crate's modules, and traces each path in them to the module that defines what it names.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::{
    Attribute, ImplItemFn, Item, ItemConst, ItemEnum, ItemFn, ItemMod, ItemStatic, ItemStruct, ItemTrait,
    ItemType, ItemUse, Signature, UseTree, Visibility,
    visit::{self, Visit},
};

type Segments = Vec<String>;

pub struct Crate {
    modules: BTreeMap<Segments, Module>,
}

#[derive(Default)]
pub struct Module {
    pub file: String,
    /// From the crate's root.
    path: Segments,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    /// The modules that it re-exports whole.
    globs: Vec<Segments>,
    /// The names of its own items.
    items: BTreeSet<String>,
    /// Every path written in it, and whether that is an import.
    mentions: Vec<(Segments, bool)>,
}

impl Module {
    /// The top-level module that it is part of.
    pub fn layer(&self) -> Option<&str> {
        self.path.first().map(String::as_str)
    }
}

/// A path in the sources.
pub struct Reference<'a> {
    pub path: String,
    pub from: &'a Module,
    /// Where the item is defined. `None` for a module, a local name or another crate's item.
    pub to: Option<&'a Module>,
    /// It relies on a `use` in the crate's root.
    pub through_root: bool,
    /// It is neither a re-export nor test code.
    pub is_import: bool,
}

impl Crate {
    pub fn read(root: impl AsRef<Path>) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
        let mut sources = Self { modules: BTreeMap::new() };
        let folder = root.parent().unwrap().to_owned();
        Reader { sources: &mut sources, module: Module::default(), folder, counts: true }.file(&root);
        sources
    }

    /// The top-level modules.
    pub fn layers(&self) -> impl Iterator<Item = &str> {
        self.modules.values().filter_map(Module::layer)
    }

    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.modules.values().flat_map(move |from| {
            from.mentions.iter().map(move |&(ref path, is_import)| {
                let mut through_root = false;
                let to = self.definer(from, path, &mut through_root);
                Reference { path: path.join("::"), from, to, through_root, is_import }
            })
        })
    }

    fn definer<'a>(
        &'a self,
        from: &'a Module,
        path: &[String],
        through_root: &mut bool,
    ) -> Option<&'a Module> {
        let mut module = from;
        for (index, name) in path.iter().enumerate() {
            let rest = &path[index + 1..];
            let child = self.modules.get(&[&module.path, &path[index..=index]].concat());
            // A function may share its module's name, and only the module can have more after it.
            let alias = module.aliases.get(name).filter(|_| child.is_none() || rest.is_empty());
            module = match (name.as_str(), alias, child) {
                ("crate", ..) => &self.modules[&[][..]],
                ("super", ..) => &self.modules[module.path.split_last()?.1],
                ("self", ..) => module,
                (_, Some(alias), _) => {
                    *through_root |= module.path.is_empty();
                    // As in `use {ash, glam}`, or a macro's export.
                    if alias[0] == *name && child.is_none() {
                        return (alias.len() == 1).then_some(module);
                    }
                    return self.definer(module, &[alias, rest].concat(), through_root);
                }
                (_, None, Some(child)) => child,
                _ if index == 0 => return None,
                _ => {
                    let globs = module.globs.iter().map(|glob| [&glob[..], &["*".into()]].concat());
                    let mut sources = globs.filter_map(|path| self.definer(module, &path, &mut false));
                    let source = sources.find(|source| source.items.contains(name));
                    *through_root |= source.is_some() && module.path.is_empty();
                    return source.or(Some(module));
                }
            };
        }
        None
    }
}

/// Collects one module.
struct Reader<'a> {
    sources: &'a mut Crate,
    module: Module,
    /// Where its children's files are.
    folder: PathBuf,
    /// Whether the paths now being read are imports.
    counts: bool,
}

impl Reader<'_> {
    fn file(mut self, path: &Path) {
        let name = path.strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap_or(path);
        self.module.file = name.to_string_lossy().replace('\\', "/");
        let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{name:?}: {error}"));
        self.items(&syn::parse_file(&text).unwrap_or_else(|error| panic!("{name:?}: {error}")).items);
    }

    fn items(mut self, items: &[Item]) {
        items.iter().for_each(|item| self.visit_item(item));
        self.sources.modules.insert(self.module.path.clone(), self.module);
    }

    fn mention(&mut self, path: Segments) {
        self.module.mentions.push((path, self.counts));
    }

    /// Reads an item, which a `#[cfg(test)]` takes out of the count.
    fn item(&mut self, read: impl FnOnce(&mut Self)) {
        let counts = self.counts;
        read(self);
        self.counts = counts;
    }

    fn use_tree(&mut self, prefix: &[String], tree: &UseTree, exported: bool) {
        let with = |name: &dyn ToString| [prefix, &[name.to_string()]].concat();
        let (name, rename) = match tree {
            UseTree::Path(path) => return self.use_tree(&with(&path.ident), &path.tree, exported),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.use_tree(prefix, tree, exported));
            }
            UseTree::Glob(_) if exported => return self.module.globs.push(prefix.to_vec()),
            UseTree::Glob(_) => return self.mention(with(&"*")),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        let path = if name == "self" { prefix.to_vec() } else { with(name) };
        self.module.aliases.insert(rename.unwrap_or_else(|| path.last().unwrap().clone()), path.clone());
        self.mention(path);
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        if let Item::Const(ItemConst { ident, .. })
        | Item::Enum(ItemEnum { ident, .. })
        | Item::Fn(ItemFn { sig: Signature { ident, .. }, .. })
        | Item::Static(ItemStatic { ident, .. })
        | Item::Struct(ItemStruct { ident, .. })
        | Item::Trait(ItemTrait { ident, .. })
        | Item::Type(ItemType { ident, .. }) = item
        {
            self.module.items.insert(ident.to_string());
        }
        self.item(|reader| visit::visit_item(reader, item));
    }

    fn visit_impl_item_fn(&mut self, method: &ImplItemFn) {
        self.item(|reader| visit::visit_impl_item_fn(reader, method));
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        let Ok(list) = attribute.meta.require_list() else { return };
        self.counts &= !(list.path.is_ident("cfg") && list.tokens.to_string() == "test");
        self.visit_token_stream(&list.tokens);
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        let name = item.ident.to_string();
        let folder = self.folder.join(&name);
        let (flat, nested) = (folder.with_extension("rs"), folder.join("mod.rs"));
        let path = [&self.module.path[..], &[name]].concat();
        let module = Module { file: self.module.file.clone(), path, ..Module::default() };
        let reader = Reader { sources: self.sources, module, folder, counts: self.counts };
        match &item.content {
            Some((_, items)) => reader.items(items),
            None => reader.file(if flat.exists() { &flat } else { &nested }),
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        item.attrs.iter().for_each(|attribute| self.visit_attribute(attribute));
        let exported = !matches!(item.vis, Visibility::Inherited);
        self.counts &= !exported;
        if item.leading_colon.is_none() {
            self.use_tree(&[], &item.tree, exported);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.mention(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// Macros and attributes hold bare tokens, in which a path is a run of names joined by `::`.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut joined = false;
        for token in tokens.clone() {
            match &token {
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Ident(name) => match self.module.mentions.last_mut() {
                    Some((path, _)) if joined => path.push(name.to_string()),
                    _ => self.mention(vec![name.to_string()]),
                },
                _ => {}
            }
            joined = matches!(token, TokenTree::Punct(mark)
                if mark.as_char() == ':' && (joined || mark.spacing() == Spacing::Joint));
        }
    }
}

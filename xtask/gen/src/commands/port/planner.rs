//! Decides what becomes of each kind and of each type that they reach, and makes the edits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use quote::ToTokens;
use syn::{Item, Type};

use super::declared::{Declared, KUBE_DERIVE};
use super::entries::{entries_of, mentions};
use super::files::File;
use super::imports::{self, Spelling};
use super::kube_keys::KubeKeys;
use super::plan::{Edit, Note, Obstacle, Plan};
use super::reach::Reach;
use super::root::{self, Root};
use super::sorts::Written;
use super::tree::{ModuleId, Tree, TypeId};
use super::verdicts::{self, Verdict};
use super::{form, item, storage};
use crate::error::Error;
use crate::io::report::Diagnostic;

/// What was done.
#[derive(Default)]
pub struct Planned {
    /// The names of the CRDs whose roots were written.
    pub crds: BTreeSet<String>,
    /// The files that those are in.
    pub root_files: BTreeSet<PathBuf>,
    /// How many types were ported, roots aside.
    pub type_count: usize,
    /// The modules that were edited.
    pub modules: BTreeSet<ModuleId>,
    /// The paths that each of them must import.
    pub imports: BTreeMap<ModuleId, BTreeSet<String>>,
    /// What was left, in the order of the source.
    pub notes: Vec<Diagnostic>,
}

/// A spec with `#[kube(..)]`.
struct Kind {
    spec: TypeId,
    keys: KubeKeys,
}

struct Planner<'a> {
    tree: &'a Tree,
    files: &'a mut [File],
    planned: Planned,
}

/// Asks the files for their edits. It fails on a mistake in a `#[kube(..)]`.
pub fn plan(tree: &Tree, files: &mut [File]) -> Result<Planned, Error> {
    let mut planner = Planner {
        tree,
        files,
        planned: Planned::default(),
    };
    let kinds = planner.kinds()?;
    planner.note_hidden_kinds();
    let reach = reach_of(tree, &kinds);
    let specs = kinds.iter().map(|kind| kind.spec).collect();
    for (id, verdict) in verdicts::of_all(tree, &reach, &specs) {
        planner.carry_out(&tree.types[id], verdict, specs.contains(&id));
    }
    for kind in &kinds {
        planner.write_root(kind, &kinds);
    }
    planner.planned.notes.sort();
    Ok(planner.planned)
}

/// It starts from the types of an earlier run too, so that one which was mended since is ported.
fn reach_of(tree: &Tree, kinds: &[Kind]) -> Reach {
    let mut reach = Reach::default();
    for kind in kinds {
        reach.add(tree, kind.spec);
        if let Some(status) = status_of(kind) {
            reach.add_written(tree, tree.types[kind.spec].module, &status);
        }
    }
    for (id, declared) in tree.types.iter().enumerate() {
        if imports::is_in_dialect(&tree.modules[declared.module], declared) {
            reach.add(tree, id);
        }
    }
    reach
}

fn status_of(kind: &Kind) -> Option<Type> {
    syn::parse_str(kind.keys.status.as_ref()?).ok()
}

impl Planner<'_> {
    /// The kinds that can be ported.
    fn kinds(&mut self) -> Result<Vec<Kind>, Error> {
        let mut kinds = Vec::new();
        for (id, spec) in self.tree.types.iter().enumerate() {
            if !spec.derives(KUBE_DERIVE) && !spec.may_derive(KUBE_DERIVE) {
                continue;
            }
            let keys = KubeKeys::of(entries_of(&spec.input.attrs, "kube"));
            let keys = keys.map_err(|mistake| self.error(spec.module, &mistake))?;
            let conditions = form::check_conditions(&spec.input.attrs, &[KUBE_DERIVE, "kube"]);
            match conditions.and_then(|()| root::check(spec, &keys)) {
                Ok(()) => kinds.push(Kind { spec: id, keys }),
                Err(obstacle) => {
                    let kind = format!("the kind of `{}`", spec.name());
                    self.leave_kind(spec.module, &kind, obstacle);
                }
            }
        }
        Ok(kinds)
    }

    fn note_hidden_kinds(&mut self) {
        for (id, module) in self.tree.modules.iter().enumerate() {
            for item in &module.items {
                let tokens = item.to_token_stream();
                let may_declare = matches!(item, Item::Fn(_) | Item::Macro(_) | Item::Impl(_));
                if may_declare
                    && mentions(tokens.clone(), &[KUBE_DERIVE])
                    && mentions(tokens, &["derive"])
                {
                    let obstacle = Obstacle::new(item, "it is inside a function or a macro");
                    self.leave_kind(id, "a kind", obstacle);
                }
            }
        }
    }

    /// `kind` names it, as the subject of a sentence.
    fn leave_kind(&mut self, module: ModuleId, kind: &str, obstacle: Obstacle) {
        let help = "it works as before, and `gen-crds` doesn't write its CRD";
        let note = obstacle.note(&format!("{kind} stays on kube-derive"), help);
        self.note(module, note);
    }

    fn carry_out(&mut self, declared: &Declared, verdict: Verdict, is_spec: bool) {
        let module = &self.tree.modules[declared.module];
        let mut plan = Plan::default();
        match verdict {
            Verdict::Ported(plan) => {
                self.planned.type_count += 1;
                self.import(
                    declared.module,
                    Spelling::of(module, declared).import(module),
                );
                return self.apply(declared.module, plan);
            }
            Verdict::Foreign(obstacle) => {
                let outcome = format!("`{}` stays a foreign `JsonSchema` type", declared.name());
                let help = "its schema is the same, and is checked by `gen-crds` alone";
                plan.notes.push(obstacle.note(&outcome, help));
            }
            Verdict::Untouched => {}
        }
        if is_spec {
            plan.edits = item::edit_derives(declared, &[KUBE_DERIVE], String::new());
        }
        self.apply(declared.module, plan);
    }

    fn write_root(&mut self, kind: &Kind, kinds: &[Kind]) {
        let spec = &self.tree.types[kind.spec];
        let module = &self.tree.modules[spec.module];
        let (object_meta, import) = imports::object_meta(module, spec, &kind.keys);
        let root = Root {
            spec,
            keys: &kind.keys,
            spelling: Spelling::of(module, spec),
            object_meta,
            is_storage: self.is_storage(kind, kinds),
            schemaless: self.fields_without_schema(kind),
        };
        self.import(spec.module, root.spelling.import(module));
        self.import(spec.module, import);
        self.apply(spec.module, root.write());
        self.planned.crds.insert(kind.keys.crd_name());
        self.planned
            .root_files
            .insert(self.files[module.file].path.clone());
    }

    fn is_storage(&mut self, kind: &Kind, kinds: &[Kind]) -> bool {
        let is_same =
            |other: &&KubeKeys| other.group == kind.keys.group && other.kind == kind.keys.kind;
        let versions = Vec::from_iter(kinds.iter().map(|it| &it.keys).filter(is_same));
        let storage = storage::choose(self.tree, &versions);
        let Some(storage) = storage.filter(|it| it.version == kind.keys.version) else {
            return false;
        };
        if let Some(doubt) = storage.doubt {
            let spec = &self.tree.types[kind.spec];
            let outcome = format!(
                "`{}` is the storage version of `{}`",
                storage.version, kind.keys.kind
            );
            let help = "if your CRD stores another, port that too, and put `storage_version` on it";
            let note = Obstacle::new(&spec.input.ident, doubt).note(&outcome, help);
            self.note(spec.module, note);
        }
        true
    }

    fn fields_without_schema(&self, kind: &Kind) -> Vec<&'static str> {
        let tree = self.tree;
        let spec = &tree.types[kind.spec];
        let module = spec.module;
        let status_type = status_of(kind);
        let status = status_type
            .as_ref()
            .and_then(|ty| Written { tree, module, ty }.declaration());
        let lacks_schema = |declared: &Declared| !verdicts::has_schema(tree, declared);
        let fields = [("spec", Some(spec)), ("status", status)].into_iter();
        let lacking = fields.filter(|(_, declared)| {
            kind.keys.has_manual_schema && declared.is_some_and(lacks_schema)
        });
        lacking.map(|(name, _)| name).collect()
    }

    fn import(&mut self, module: ModuleId, path: Option<String>) {
        if let Some(path) = path {
            self.planned.imports.entry(module).or_default().insert(path);
        }
    }

    fn apply(&mut self, module: ModuleId, plan: Plan) {
        for edit in plan.edits {
            let source = &mut self.files[self.tree.modules[module].file].source;
            match edit {
                Edit::Replace(old, lines) => source.replace_with_lines(old, &lines),
                Edit::After(item, lines) => source.insert_lines_after(item, &lines),
            }
            self.planned.modules.insert(module);
        }
        for note in plan.notes {
            self.note(module, note);
        }
    }

    fn note(&mut self, module: ModuleId, note: Note) {
        let label = self.files[self.tree.modules[module].file]
            .source
            .label(note.span);
        let diagnostic = Diagnostic::warning(note.message).label(label);
        self.planned.notes.push(diagnostic.help(note.help));
    }

    fn error(&self, module: ModuleId, mistake: &Obstacle) -> Error {
        let name = &self.files[self.tree.modules[module].file].source.name;
        let line = mistake.span.start().line;
        Error(format!(
            "{name}:{line}: {}\nhelp: nothing was written; mend it, or name a folder without it",
            mistake.why
        ))
    }
}

//! Cuts a space's words, dimensions and bits to a byte budget.

mod groups;
mod network;
mod options;
mod plan;
mod projection;
mod tables;

use wug_runtime::labels::{CompiledSize, recompiled};
use wug_runtime::space::{Draft, Section, Vocabulary};
use wug_runtime::{Result, Space, require};

use self::network::Chooser;
pub use self::options::PruneOptions;
use self::plan::{Plan, Planner};
use self::tables::Tables;

/// A smaller space that remembers its parent, and how the parent's coordinates map to its own.
/// It keeps any compiled labels, and their words.
///
/// ```
/// let mut options = wug_build::PruneOptions::new(64 << 10);
/// options.methods = vec![wug_runtime::Method::Bag];
/// options.keep = vec!["violin".into()];
/// let small = wug_build::prune(&wug_runtime::Space::built_in()?, &options)?;
/// assert!(small.info().bytes <= 64 << 10 && small.find("violin").is_some());
/// # Ok::<(), wug_runtime::Error>(())
/// ```
pub fn prune(space: &Space, options: &PruneOptions) -> Result<Space> {
    let counts = [options.words, options.dimensions, options.cwi_rows, options.output_rows];
    require!(
        !counts.contains(&Some(0)),
        BadOption,
        "words, dim, cwi-rows and output-rows must be at least 1"
    );
    let methods = &options.methods_for(space)?;
    let kept = &options.kept_rows(space)?;
    let note = space.note();
    let networks = Chooser::new(space, options)?;
    let labels = &CompiledSize::of(space)?;
    let plan = Planner { space, options, methods, kept, networks, note_bytes: note.len(), labels }
        .plan()?;
    // The new space gets new checksums, which would hide any damage.
    space.verify()?;

    let Tables { map, sections } = Tables::new(space, &plan)?;
    let mut sections: Vec<Section<'_>> = sections;
    sections.extend(plan.carry_maps(space));
    let mean = Some(map.apply(space.view().mean().to_vec()));
    let mut pruned =
        Draft { vocabulary: vocabulary(space, &plan), sections, mean, note }.build()?;
    if plan.grouped {
        pruned = pruned.with_sections(groups::sections(&pruned))?;
    }
    if let Some(size) = plan.encoder {
        pruned = size.added_to(space, &pruned, &map, &plan.rows, options)?;
    }
    let pruned = recompiled(space, pruned)?;

    require!(
        pruned.view().bytes().len() as u64 <= options.budget,
        "the space came out over budget: check it with `wug info --verify`"
    );
    Ok(pruned)
}

fn vocabulary(parent: &Space, plan: &Plan) -> Vocabulary {
    let mut vocabulary = Vocabulary::of(parent, plan.rows.iter().copied());
    vocabulary.meta.parent = parent.view().fingerprint();
    vocabulary.sentence_counts = vocabulary.sentence_counts.filter(|_| plan.sentence_counts);
    vocabulary
}

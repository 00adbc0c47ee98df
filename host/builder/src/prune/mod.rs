//! Cuts a space's words, dimensions and bits to a byte budget.

mod groups;
mod network;
mod options;
mod plan;
mod tables;

use wug_runtime::labels::{CompiledSize, recompiled};
use wug_runtime::space::{Draft, Vocabulary};
use wug_runtime::{Method, Result, Space, require};

use self::network::Network;
pub use self::options::PruneOptions;
use self::plan::Planner;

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
    let methods = options.methods_for(space)?;
    let network = match methods.contains(&Method::Wug).then(|| Network::choose(space, options)) {
        // Unless it was asked for, `wug` stays only if it can.
        Some(Err(_)) if options.methods.is_empty() => None,
        chosen => chosen.transpose()?,
    };
    let kept = options.kept_rows(space)?;
    let labels = CompiledSize::of(space)?;
    let plan = Planner { space, options, methods, kept, network, labels }.plan()?;

    let mut vocabulary = Vocabulary::of(space, plan.rows.iter().copied());
    vocabulary.meta.parent = space.view().fingerprint();
    vocabulary.sentence_counts.take_if(|_| !plan.has_sentence_counts);
    let (mut sections, map) = tables::cut(space, &plan)?;
    sections.extend(plan.carry_maps(space));
    let mean = Some(map.apply(space.view().mean().to_vec()));
    let mut pruned = Draft { vocabulary, sections, mean, note: space.note() }.build()?;
    if plan.is_grouped {
        pruned = pruned.with_sections(groups::sections(&pruned))?;
    }
    if let Some(network) = network {
        pruned = network.added_to(space, &pruned, &map, &plan.rows, options)?;
    }
    let pruned = recompiled(space, pruned)?;
    require!(
        pruned.view().bytes().len() as u64 <= options.budget,
        "the space came out over budget"
    );
    Ok(pruned)
}

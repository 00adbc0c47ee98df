//! The requests that use and change labels.

use super::Responder;
use super::requests::{Replies, shortened};
use crate::protocol::{LabelRequest, Reply};
use crate::{Error, Finding, Question, Storage};

impl<F: Storage> Responder<'_, F> {
    #[inline(never)]
    pub(super) fn answer_labels(
        &mut self,
        request: &LabelRequest<'_>,
        reply: Replies<'_>,
    ) -> Result<(), Error> {
        let device = &mut self.device;
        let start = (device.instructions)();
        let choice = match *request {
            LabelRequest::Pick { word, ref sentences, threshold, no_spelling } => {
                device.pick(word, sentences, &Question { threshold, spelling: !no_spelling })
            }
            LabelRequest::Match { request, threshold } => {
                let question = &Question { threshold, spelling: true };
                let choice =
                    device.match_commands(request, question, &mut |found| send(found, reply));
                if let Some(reason) = choice.as_ref().ok().and_then(|choice| choice.reason()) {
                    reply(&Reply::NoLabel(reason));
                }
                choice
            }
            LabelRequest::Add { task, label, example, dry_run: true } => {
                let checked = device.check_example(task, label, example);
                return checked.map(|checked| reply(&Reply::Checked(checked)));
            }
            LabelRequest::Add { task, label, example, .. } => {
                return device.add_example(task, label, example).map(drop);
            }
            LabelRequest::Remove(task, Some(label)) => return device.remove_label(task, label),
            LabelRequest::Remove(task, None) => return device.remove_labels(task),
            LabelRequest::List(task) => {
                return device
                    .labels(task, &mut |label| reply(&Reply::LabelName(shortened(label))));
            }
        };
        let learning = device.instructions_since(start);

        let choice = choice.as_ref().map_err(|&error| error)?;
        reply(&Reply::Chosen(choice.label()));
        for (label, probability) in choice.labels() {
            reply(&Reply::Label { label, probability });
        }
        if self.peak_stack.is_some() {
            reply(&Reply::Instructions { learning, search: 0 });
        }
        Ok(())
    }
}

fn send(finding: Finding<'_>, reply: Replies<'_>) {
    reply(&match finding {
        Finding::Unknown(word) => Reply::Unknown(shortened(word)),
        Finding::Command(label) => Reply::Command(shortened(label)),
        Finding::Slot { slot, value, span } => Reply::Slot {
            slot: shortened(slot),
            value: value.map(shortened),
            start: span.start as u16,
            end: span.end as u16,
        },
        Finding::Likely(value) => Reply::Likely(shortened(value)),
        _ => return,
    });
}

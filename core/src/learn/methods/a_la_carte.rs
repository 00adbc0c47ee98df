//! `a-la-carte`: the context's mean times a fitted matrix (Khodak et al. 2018).

use crate::learn::recipe::{Code, Recipe, Routines};
use crate::learn::setting::{Setting, Settings};
use crate::learn::sums::weigh_mean;
use crate::space::format;
use crate::{Error, Learner, Method, Sentence, Space, Table, Workspace};

pub(super) const RECIPE: Recipe = Recipe {
    fitted_sections: Some(*b"AL"),
    settings: Settings::of(&[Setting::Center]),
    ..Recipe::of(Code::Core(Routines { check, ..Routines::summing(learn) }))
};

fn matrix<'a>(space: &Space<'a>) -> Result<Table<'a>, Error> {
    space.tagged_table(format::A_LA_CARTE).ok_or(Error::NotFitted(Method::ALaCarte))
}

fn check(learner: &Learner<'_>) -> Result<(), Error> {
    matrix(learner.space).map(drop)
}

fn learn(
    learner: &Learner<'_>,
    sentences: &mut [Sentence<'_>],
    workspace: &mut Workspace<'_>,
    vector: &mut [f32],
) -> Result<(), Error> {
    weigh_mean(sentences, &|_| 1.0);
    learner.add_weighted(sentences, workspace, vector)?;

    let mean = workspace.scratch.get_mut(..vector.len()).ok_or(Error::Scratch)?;
    mean.copy_from_slice(vector);
    vector.fill(0.0);
    matrix(learner.space)?.add_all(mean, vector);
    Ok(())
}

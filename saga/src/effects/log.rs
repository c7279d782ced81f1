//! `Log` as an effect.

use crate::interpreter::{EffectCategory, Scope};
use crate::{Effect, Log, Work};

impl<S: 'static> Effect<S> for Log {
    type Output = ();
    const CATEGORY: EffectCategory = EffectCategory::Read;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, ()>
    where
        Self: 'a,
    {
        scope.log(self);
        Work::ready(())
    }
}

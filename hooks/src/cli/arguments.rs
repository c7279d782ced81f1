//! Parses a hook's arguments without a parser library, which would be linked into every hook.

use super::{Error, HookDescriptor, Subscription};
use crate::EventKind;

#[derive(Debug, Clone, Copy)]
pub(super) enum Command {
    Install,
    Uninstall,
    Schema,
    Help,
}

impl Command {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "install" => Self::Install,
            "uninstall" => Self::Uninstall,
            "schema" => Self::Schema,
            "help" | "--help" | "-h" => Self::Help,
            _ => return None,
        })
    }
}

/// The settings file to edit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Local,
    Project,
    User,
}

#[derive(Debug, Default)]
pub(super) struct Options {
    pub scope: Option<Scope>,
    pub help: bool,
    matcher: Option<String>,
    events: Vec<EventKind>,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, Error> {
        let mut options = Self::default();
        while let Some(arg) = args.next() {
            let (flag, attached) =
                arg.split_once('=').map_or((&*arg, None), |(flag, value)| (flag, Some(value)));
            let mut take_value = || {
                attached
                    .map(str::to_owned)
                    .or_else(|| args.next())
                    .ok_or_else(|| Error::Usage(format!("`{flag}` needs a value")))
            };
            match flag {
                "--help" | "-h" => options.help = true,
                "--matcher" => options.matcher = Some(take_value()?),
                "--scope" => options.scope = Some(parse_scope(&take_value()?)?),
                "--event" => options.events.push(parse_event(&take_value()?)?),
                _ => return Err(Error::Usage(format!("`{arg}` is not an option"))),
            }
        }
        Ok(options)
    }

    /// The events and matchers to register: those of `hook`, overridden by these options.
    pub fn resolve_subscriptions(&self, hook: &HookDescriptor) -> Result<Vec<Subscription>, Error> {
        if let Some(kind) =
            hook.event_kind.filter(|kind| self.events.iter().any(|event| event != kind))
        {
            return Err(Error::Usage(format!("this hook handles only {kind}")));
        }
        let mut events = hook.events.to_vec();
        if !self.events.is_empty() {
            events.retain(|(kind, _)| self.events.contains(kind));
            let added = self
                .events
                .iter()
                .filter(|&&event| hook.events.iter().all(|(kind, _)| *kind != event));
            events.extend(added.map(|&event| (event, None)));
        }
        if events.is_empty() {
            return Err(Error::Usage(
                "this hook handles any event; specify one with `--event`".into(),
            ));
        }
        if self.matcher.is_some() {
            events.iter_mut().for_each(|(_, matcher)| matcher.clone_from(&self.matcher));
        }
        for (event, matcher) in &events {
            if let Some(matcher) = matcher.as_ref().filter(|text| event.is_unmatchable(text)) {
                return Err(Error::Usage(format!(
                    "the matcher `{matcher}` can never match on {event}, which is not a tool event. \
                     Put `.matcher` right after its event's `.on`, or give `--matcher` an `--event`"
                )));
            }
        }
        Ok(events)
    }
}

fn parse_scope(name: &str) -> Result<Scope, Error> {
    match name {
        "local" => Ok(Scope::Local),
        "project" => Ok(Scope::Project),
        "user" => Ok(Scope::User),
        _ => Err(Error::Usage(format!(
            "invalid --scope value `{name}`: expected local, project or user"
        ))),
    }
}

fn parse_event(name: &str) -> Result<EventKind, Error> {
    EventKind::from_name(name).ok_or_else(|| Error::Usage(format!("`{name}` is not a hook event")))
}

//! A schedule as text and as Graphviz.

use std::fmt;

use super::compile::{Barrier, Earlier, Part, Schedule, Use};

impl Schedule {
    /// The names of the passes that run, in order.
    pub fn pass_names(&self) -> impl Iterator<Item = &str> {
        let live = self.passes.iter().zip(&self.barriers).filter(|(_, barriers)| barriers.is_some());
        live.map(|(pass, _)| pass.name.as_str())
    }

    /// A Graphviz graph with a box for each pass, and an arrow for each resource that one pass hands another.
    pub fn graphviz(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
        };
        let mut lines = vec!["digraph frame {".to_string(), "  rankdir=LR; node [shape=box];".into()];
        let mut writers: Vec<_> =
            self.resources.iter().map(|resource| vec![None; resource.states.len()]).collect();
        for (i, (pass, barriers)) in self.passes.iter().zip(&self.barriers).enumerate() {
            let style = if barriers.is_some() { "solid" } else { "dashed" };
            lines.push(format!("  p{i} [label={}, style={style}];", quoted(&pass.name)));
            for used in pass.uses.iter().filter(|_| barriers.is_some()) {
                let (writers, layers) = (&mut writers[used.resource], self.resources[used.resource].layers);
                let read = used.part.indices(layers).filter(|_| used.earlier == Earlier::Needed);
                let mut sources: Vec<usize> = read.filter_map(|index| writers[index]).collect();
                sources.dedup();
                let label = quoted(&self.resources[used.resource].name);
                lines.extend(sources.iter().map(|source| format!("  p{source} -> p{i} [label={label}];")));
                if used.access.writes() {
                    used.part.indices(layers).for_each(|index| writers[index] = Some(i));
                }
            }
        }
        lines.join("\n") + "\n}\n"
    }

    fn part(&self, resource: usize, part: &Part) -> String {
        let (name, whole) = (&self.resources[resource].name, self.resources[resource].whole());
        let layers = if whole.layers.len() > 1 { format!("[{:?}]", part.layers) } else { String::new() };
        let levels =
            if whole.levels.len() > 1 { format!(", levels {:?}", part.levels) } else { String::new() };
        format!("{name}{layers}{levels}")
    }

    fn write_barriers(&self, f: &mut fmt::Formatter, barriers: &[Barrier]) -> fmt::Result {
        barriers.iter().try_for_each(|Barrier { resource, part, wait, then }| {
            let after = if wait.stages.is_empty() { "nothing".into() } else { format!("{:?}", wait.stages) };
            let from = if self.resources[*resource].is_image {
                format!(" in {:?}", wait.layout)
            } else {
                String::new()
            };
            writeln!(f, "    barrier  {}{from}, after {after} -> {then:?}", self.part(*resource, part))
        })
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "resources")?;
        for (i, resource) in self.resources.iter().enumerate() {
            writeln!(f, "    {}: {:?}", self.part(i, &resource.whole()), resource.lifetime)?;
        }
        for (pass, barriers) in self.passes.iter().zip(&self.barriers) {
            writeln!(
                f,
                "{}: {}{}",
                pass.group,
                pass.name,
                if barriers.is_some() { "" } else { " (culled)" }
            )?;
            self.write_barriers(f, barriers.as_deref().unwrap_or_default())?;
            for Use { resource, part, access, earlier, stored } in &pass.uses {
                let verb = match (access.writes(), earlier) {
                    (false, _) => "reads",
                    (true, Earlier::Needed) => "updates",
                    (true, _) => "writes",
                };
                let fate = if access.writes() && !stored { ", not stored" } else { "" };
                writeln!(f, "    {verb:8} {} as {access:?}{fate}", self.part(*resource, part))?;
            }
        }
        writeln!(f, "end")?;
        self.write_barriers(f, &self.exit)
    }
}

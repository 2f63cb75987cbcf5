//! A schedule as text and as Graphviz.

use std::{fmt, ops::Range};

use super::{
    Schedule,
    compile::{Barrier, Use},
};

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
                let layers =
                    &mut writers[used.resource][used.layers.start as usize..used.layers.end as usize];
                let mut sources: Vec<_> = layers.iter().flatten().filter(|_| !used.discards).collect();
                sources.dedup();
                let label = quoted(&self.resources[used.resource].name);
                lines.extend(sources.iter().map(|source| format!("  p{source} -> p{i} [label={label}];")));
                if used.access.writes() {
                    layers.fill(Some(i));
                }
            }
        }
        lines.join("\n") + "\n}\n"
    }

    fn layers(&self, resource: usize, layers: &Range<u32>) -> String {
        let resource = &self.resources[resource];
        if resource.states.len() == 1 {
            resource.name.clone()
        } else {
            format!("{}[{layers:?}]", resource.name)
        }
    }

    fn write_barriers(&self, f: &mut fmt::Formatter, barriers: &[Barrier]) -> fmt::Result {
        barriers.iter().try_for_each(|Barrier { resource, layers, wait, then }| {
            let after = if wait.stages.is_empty() { "nothing".into() } else { format!("{:?}", wait.stages) };
            let from = if self.resources[*resource].is_image {
                format!(" in {:?}", wait.layout)
            } else {
                String::new()
            };
            writeln!(f, "    barrier  {}{from}, after {after} -> {then:?}", self.layers(*resource, layers))
        })
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "resources")?;
        for (i, resource) in self.resources.iter().enumerate() {
            writeln!(
                f,
                "    {}: {:?}",
                self.layers(i, &(0..resource.states.len() as u32)),
                resource.lifetime
            )?;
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
            for Use { resource, layers, access, discards } in &pass.uses {
                let verb = match (access.writes(), discards) {
                    (false, _) => "reads",
                    (true, false) => "updates",
                    (true, true) => "writes",
                };
                writeln!(f, "    {verb:8} {} as {access:?}", self.layers(*resource, layers))?;
            }
        }
        writeln!(f, "end")?;
        self.write_barriers(f, &self.exit)
    }
}

//! Warns about the options that had no effect on a file.

use super::inference::ColumnShape;
use super::leaf_settings::bloom_filter_paths;
use super::options::Options;
use super::summary::Stats;

pub fn warnings(shapes: &[ColumnShape], stats: &[Stats], options: &Options) -> Vec<String> {
    let mut warnings = Vec::new();
    for ColumnShape { name, pinned, .. } in shapes {
        let typed = |path: &str| {
            let is_it = |leaf: &&Stats| leaf.shredded_path.as_deref() == Some(path);
            stats.iter().filter(|leaf| leaf.column == *name).find(is_it)
        };
        for (path, pinned_type) in pinned.iter().flat_map(|pinned| pinned.leaves()) {
            match (pinned_type, typed(&path.to_string())) {
                (Some(pinned_type), None) => warnings.push(format!(
                    "{path} in {name} is not shredded as {pinned_type}: the table format's own reader can't take that key or type"
                )),
                (Some(pinned_type), Some(leaf))
                    if leaf.fallback_count > 0 && leaf.null_count == leaf.value_count =>
                {
                    warnings.push(format!(
                        "{path} in {name} is shredded as {pinned_type}, and none of its values has that type. Shredding never casts: name the type that the values have"
                    ))
                }
                _ => {}
            }
        }
        let has_rows =
            stats.iter().any(|leaf| leaf.column == *name && leaf.null_count < leaf.value_count);
        let wanted = options.column_options.get(name).and_then(|own| bloom_filter_paths(own).ok());
        for path in wanted.into_iter().flatten().filter(|_| has_rows) {
            if typed(&path.to_string()).is_none_or(|leaf| leaf.type_name == "boolean") {
                warnings.push(format!(
                    "{path} in {name} has no bloom filter: that needs a shredded path of a type other than boolean"
                ));
            }
        }
    }
    warnings
}

//! Tables as LaTeX floats, ready to be `\input` into a paper that loads booktabs.

use super::table::Table;

/// A longer table would run off the page, so it is continued in another float.
const ROWS_A_FLOAT: usize = 40;

/// With graphicx, a table that is wider than the text shrinks to fit. Without it, it still compiles.
const SHRINK_TO_FIT: &str = r"\providecommand{\resizebox}[3]{#3}%
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%";

pub(super) fn table(table: &Table, caption: &str) -> String {
    let is_text = table.is_text();
    let best = table.best_cells();
    let cells = table.cells();
    let line = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
    let header = line(cells[0].iter().map(|title| escape(title)).collect());
    let row = |(row, cells): (usize, &Vec<String>)| {
        let cell = |(field, cell): (usize, &String)| {
            if is_text[field] { escape(cell) } else { figure(cell, best.contains(&(row, field))) }
        };
        line(cells.iter().enumerate().map(cell).collect())
    };
    let rows: Vec<_> = cells[1..].iter().enumerate().map(row).collect();
    let columns: String = is_text.iter().map(|&text| if text { 'l' } else { 'r' }).collect();
    let float = |(index, rows): (usize, &[String])| {
        let caption = if index == 0 { escape(caption) } else { "Continued.".into() };
        format!(
            "\\begin{{table}}[htbp]\n\\centering\n\\caption{{{caption}}}\n\\smallskip\n\
             \\small\\setlength{{\\tabcolsep}}{{4pt}}\n{SHRINK_TO_FIT}\n\
             \\begin{{tabular}}{{{columns}}}\n\\toprule\n{header}\\midrule\n{}\\bottomrule\n\
             \\end{{tabular}}}}\n\\end{{table}}\n",
            rows.concat()
        )
    };
    rows.chunks(ROWS_A_FLOAT).enumerate().map(float).collect::<Vec<_>>().join("\\clearpage\n")
}

/// Sets a number, and in smaller type the spread and the interval that follow it.
fn figure(cell: &str, is_best: bool) -> String {
    let cell = cell.replace('-', "$-$").replace('+', "$+$").replace('<', "$<$");
    let (value, rest) = cell.split_once(' ').unwrap_or((&cell, ""));
    let value = if is_best { format!("\\textbf{{{value}}}") } else { value.into() };
    match rest {
        "" => value,
        _ => format!("{value}\\,{{\\scriptsize {}}}", rest.replace("± ", "$\\pm$")),
    }
}

/// Keeps a user's text from being read as commands.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        match c {
            _ if c.is_control() => escaped.push(' '),
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // After the end of a row, these would be read as part of `\\`.
            '[' | '*' if at == 0 => escaped.extend(['{', c, '}']),
            '-' if text[..at].ends_with('-') => escaped += "{}-",
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '"' => escaped += "\\texttt{\"}",
            '±' => escaped += "$\\pm$",
            _ => escaped.push(c),
        }
    }
    escaped
}

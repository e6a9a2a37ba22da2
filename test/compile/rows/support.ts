import { basename, join } from "node:path";
import AdmZip from "adm-zip";
import { Diagnostics } from "../../../src/compile/diagnostics.js";
import { checkLoadedRows, readForEach, Tables } from "../../../src/compile/rows/index.js";
import { parseYaml } from "../../../src/compile/yaml/index.js";
import { DEFAULT_LIMITS } from "../../../src/model/limits.js";
import { scratchFolder } from "../../support/scratch-folder.js";

/** Reads a `for_each` block beside these files. Gives the good rows, and each fault as `file:line message`. */
export function load(block, files = {}, options = {}) {
  const { root = scratchFolder(files), env = {}, lanes, stateFolder } = options;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const diagnostics = new Diagnostics();
  const node = parseYaml(block, join(root, "dag.yml"), { diagnostics, limits: DEFAULT_LIMITS });
  const tables = options.tables ?? new Tables({ limits, env, stateFolder });
  const forEach = node && readForEach(node, { diagnostics, root, tables, lanes });
  const checked = forEach?.loaded ? checkLoadedRows(forEach.loaded, forEach.rules, { diagnostics }) : [];
  const good = checked.filter(({ error }) => error === undefined);
  const described = (severity) =>
    diagnostics.list
      .filter((d) => d.severity === severity)
      .map((d) => [`${basename(d.file)}:${d.line}`, d.message, d.hint].filter(Boolean).join(" "));
  return {
    forEach,
    checked,
    rows: good.map(({ row }) => row),
    keys: good.map(({ key }) => key),
    errors: described("error"),
    warnings: described("warning"),
  };
}

/** `rules` is more lines of the block. */
export function loadFile(name, content, rules = "", options = {}) {
  return load(`rows: ${name}\n${rules}`, { [name]: content }, options);
}

/** The least that makes a workbook, around the XML of its one sheet. */
export function workbookOf(sheetXml) {
  const relation = (type, target) =>
    `<Relationships><Relationship Id="r1" Type="relationships/${type}" Target="${target}"/></Relationships>`;
  const zip = new AdmZip();
  zip.addFile("_rels/.rels", relation("officeDocument", "xl/workbook.xml"));
  zip.addFile("xl/_rels/workbook.xml.rels", relation("worksheet", "/xl/sheet.xml"));
  zip.addFile("xl/workbook.xml", '<workbook><sheets><sheet name="Only" r:id="r1"/></sheets></workbook>');
  zip.addFile("xl/sheet.xml", `<worksheet>${sheetXml}</worksheet>`);
  return zip.toBuffer();
}

export function sheetRow(...texts) {
  return `<row>${texts.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("")}</row>`;
}

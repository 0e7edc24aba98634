import { type DefectText, defectOf, type ProbeText, type Result } from "../schema/run.ts";

/** The texts of the defects that these results name. One that is in no catalogue is described by its probe. */
export function defectTexts(
  results: Pick<Result, "defect" | "blockedByDefect">[],
  probes: ProbeText[],
  catalogue: DefectText[] = [],
): DefectText[] {
  const named = new Set(results.flatMap(({ defect, blockedByDefect }) => defect ?? blockedByDefect ?? []));
  const known = [...catalogue, ...probes.flatMap(describedBy)];
  return known.filter(({ id }) => named.delete(id));
}

function describedBy(probe: ProbeText): DefectText[] {
  const gravestFirst = Object.entries(probe.outcomes).sort(
    ([, a], [, b]) => Number(b.status === "fail") - Number(a.status === "fail"),
  );
  return gravestFirst.flatMap(([outcome, { title }]) => {
    const id = defectOf(probe, outcome);
    return id ? [{ id, title, severity: probe.severity, impact: probe.impact }] : [];
  });
}

#include "sanitize/report/event.hpp"

#include "sanitize/report/fields.hpp"

namespace warpsmith::sanitize {
namespace {

void write_event(FieldWriter& fields, const LaunchEvent& launch) {
  fields.text("launch").text(launch.kernel).number(launch.is_checked ? 1 : 0);
}

void write_event(FieldWriter& fields, const NoteEvent& note) {
  fields.text("note").text(note.text);
}

void write_event(FieldWriter& fields, const FindingEvent& event) {
  const Diagnostic& finding = event.finding;
  fields.text("finding").text(to_string(finding.kind)).text(finding.message);
  fields.text(finding.file).number(finding.line).number(finding.column).text(finding.source_line);
  fields.list(finding.notes).number(finding.severity == Severity::error ? 1 : 0);
  fields.text(finding.kernel).text(finding.origin);
  fields.number(event.is_fatal ? 1 : 0);
}

Diagnostic read_finding(FieldReader& fields) {
  Diagnostic finding;
  finding.kind = finding_kind_named(fields.text()).value_or(FindingKind::unavailable);
  finding.message = fields.text();
  finding.file = fields.text();
  finding.line = static_cast<int>(fields.number());
  finding.column = static_cast<int>(fields.number());
  finding.source_line = fields.text();
  finding.notes = fields.list();
  finding.severity = fields.number() != 0 ? Severity::error : Severity::warning;
  finding.kernel = fields.text();
  finding.origin = fields.text();
  return finding;
}

}  // namespace

std::string encode_event(const Event& event) {
  FieldWriter fields;
  std::visit([&](const auto& alternative) { write_event(fields, alternative); }, event);
  return fields.bytes();
}

Event decode_event(std::string_view bytes) {
  FieldReader fields(bytes);
  const std::string type = fields.text();
  if (type == "launch") {
    return LaunchEvent{fields.text(), fields.number() != 0};
  }
  if (type == "finding") {
    return FindingEvent{read_finding(fields), fields.number() != 0};
  }
  return NoteEvent{fields.text()};
}

}  // namespace warpsmith::sanitize

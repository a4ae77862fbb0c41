#include "sanitize/report/event.hpp"

#include "sanitize/report/fields.hpp"

namespace warpsmith::sanitize {
namespace {

void write_frames(FieldWriter& fields, const std::vector<SourceFrame>& frames) {
  fields.number(frames.size());
  for (const SourceFrame& frame : frames) {
    fields.text(frame.file).number(frame.line).number(frame.column).text(frame.function);
    fields.flag(frame.is_library);
  }
}

std::vector<SourceFrame> read_frames(FieldReader& fields) {
  std::vector<SourceFrame> frames;
  for (std::uint64_t left = fields.number(); left > 0; --left) {
    frames.push_back({fields.text(), static_cast<int>(fields.number()),
                      static_cast<int>(fields.number()), fields.text(), fields.flag()});
  }
  return frames;
}

void write_event(FieldWriter& fields, const LaunchEvent& launch) {
  fields.text("launch").number(launch.thread).text(launch.kernel).flag(launch.is_checked);
}

void write_event(FieldWriter& fields, const NoteEvent& note) {
  fields.text("note").text(note.text);
}

void write_event(FieldWriter& fields, const FindingEvent& event) {
  const Diagnostic& finding = event.finding;
  fields.text("finding").number(event.thread).text(to_string(finding.kind)).text(finding.message);
  fields.text(finding.file).number(finding.line).number(finding.column).text(finding.source_line);
  fields.list(finding.notes).flag(finding.severity == Severity::error);
  fields.text(finding.kernel).text(finding.origin);
  write_frames(fields, finding.frames);
  write_frames(fields, finding.other_frames);
  fields.flag(event.is_fatal);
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
  finding.severity = fields.flag() ? Severity::error : Severity::warning;
  finding.kernel = fields.text();
  finding.origin = fields.text();
  finding.frames = read_frames(fields);
  finding.other_frames = read_frames(fields);
  return finding;
}

}  // namespace

std::string encode_event(const LogEvent& event) {
  FieldWriter fields;
  std::visit([&](const auto& alternative) { write_event(fields, alternative); }, event);
  return fields.bytes();
}

LogEvent decode_event(std::string_view bytes) {
  FieldReader fields(bytes);
  const std::string type = fields.text();
  if (type == "launch") {
    return LaunchEvent{fields.number(), fields.text(), fields.flag()};
  }
  if (type == "finding") {
    return FindingEvent{fields.number(), read_finding(fields), fields.flag()};
  }
  return NoteEvent{fields.text()};
}

}  // namespace warpsmith::sanitize

using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.Serialization;

namespace Sinew.Core
{
    /// <summary>What the editor has yet to hear of. Paths are relative to the project's root.</summary>
    public sealed class Changes
    {
        public readonly HashSet<string> Written = new();
        public readonly List<Line> Diagnostics = new();
        public bool HasRemovals;
    }

    [DataContract]
    public sealed class Source
    {
        [DataMember]
        public bool HasFailed;
        [DataMember]
        public string[] Artifacts;
        [DataMember]
        public List<Line> Diagnostics;
    }

    /// <summary>All that the program has said. It is saved across domain reloads.</summary>
    [DataContract]
    public sealed class ProjectState
    {
        /// <summary>Where `watch` resumes; null to start with a snapshot.</summary>
        [DataMember]
        public string Cursor;
        [DataMember]
        public Dictionary<string, Source> Sources = new();
        // The digest and GUID of each output, as the editor last imported it.
        [DataMember]
        Dictionary<string, string> imported = new();
        // Since a snapshot, the sources that have not been reported again.
        [DataMember]
        Dictionary<string, Source> unconfirmed = new();
        // Those of the report before, so that a new snapshot does not repeat them in the Console.
        List<Line> earlierDiagnostics;

        public void Take(Line line, string root, Changes changes)
        {
            if (line.Type == "snapshot_start") ForgetSources();
            if (line.Type == "source") TakeSource(line, changes);
            if (line.Type == "diagnostic") TakeDiagnostic(line, changes);
            if (line.Type == "artifact") TakeArtifact(line, changes);
            if (line.Type == "removed") Remove(line.Path, changes);
            if (line.Type == "summary") DropUnconfirmed(root, changes);
            Cursor = line.Cursor ?? Cursor;
        }

        /// <summary>Before the whole project is reported again.</summary>
        public void ForgetSources()
        {
            foreach (var (name, source) in Sources) unconfirmed[name] = source;
            Sources.Clear();
            Cursor = null;
        }

        void TakeSource(Line line, Changes changes)
        {
            if (!Sources.Remove(line.Source, out Source old)) unconfirmed.Remove(line.Source, out old);
            // A subscriber that falls behind skips reports, and their removals with them.
            foreach (string path in old?.Artifacts.Except(line.Artifacts) ?? Enumerable.Empty<string>())
                Remove(path, changes);
            earlierDiagnostics = old?.Diagnostics;
            if (line.State == "removed") return;
            var source = new Source();
            source.HasFailed = line.State == "failed";
            source.Artifacts = line.Artifacts;
            source.Diagnostics = new List<Line>();
            Sources[line.Source] = source;
        }

        void TakeDiagnostic(Line line, Changes changes)
        {
            if (Sources.TryGetValue(line.Source, out Source source)) source.Diagnostics.Add(line);
            bool IsSame(Line other) => ConsoleText.Plain(other) == ConsoleText.Plain(line);
            // A fault in a module comes once for each script that imports it.
            if (earlierDiagnostics?.Any(IsSame) != true && !changes.Diagnostics.Any(IsSame))
                changes.Diagnostics.Add(line);
        }

        void TakeArtifact(Line line, Changes changes)
        {
            string version = line.Digest + line.Guid;
            if (imported.GetValueOrDefault(line.Path) != version) changes.Written.Add(line.Path);
            imported[line.Path] = version;
        }

        void Remove(string path, Changes changes)
        {
            imported.Remove(path);
            changes.Written.Remove(path);
            changes.HasRemovals = true;
        }

        void DropUnconfirmed(string root, Changes changes)
        {
            foreach (string path in unconfirmed.Values.SelectMany(source => source.Artifacts))
            {
                if (!File.Exists(Path.Combine(root, path))) Remove(path, changes);
            }
            unconfirmed.Clear();
        }
    }
}

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.Serialization;

namespace Sinew.Core
{
    /// <summary>What Link needs of Unity. Paths are relative to the project's root.</summary>
    public interface IEditor
    {
        void Import(IReadOnlyCollection<string> paths);
        void NoticeRemovals();
        void Log(Line diagnostic);
        void LogFault(string message);
    }

    /// <summary>Keeps an editor in step with its project's daemon. For the editor's main thread.</summary>
    public sealed class Link : IDisposable
    {
        const double FirstPause = 0.5; // Seconds.
        const double LongestPause = 30;

        public readonly ProjectState State;
        public readonly Project Project;
        readonly IEditor editor;
        readonly Stopwatch clock = Stopwatch.StartNew();
        Child watcher;
        Child builder;
        double nextStart;
        double pause = FirstPause;

        /// <param name="saved">From Save before a domain reload, or empty.</param>
        public Link(Project project, IEditor editor, string saved)
        {
            Project = project;
            this.editor = editor;
            State = string.IsNullOrEmpty(saved) ? new ProjectState() : Json<ProjectState>.Parse(saved);
        }

        public bool GeneratesOnSave { get; set; }

        /// <summary>Why nothing is being built; null if all is well.</summary>
        public string Fault { get; private set; }

        public bool IsGenerating => builder != null;

        public string Save() => Json<ProjectState>.Write(State);

        /// <summary>Builds everything once, in the background.</summary>
        public void Generate()
        {
            if (builder != null) return;
            Fault = null;
            builder = Start("build", "--json");
            if (builder != null && watcher == null) State.ForgetSources();
        }

        /// <summary>After the program's path has changed.</summary>
        public void Reconnect()
        {
            End(ref watcher);
            (nextStart, pause, Fault) = (0, FirstPause, null);
        }

        /// <summary>Call it often. It never waits. True if anything happened.</summary>
        public bool Update()
        {
            if (!GeneratesOnSave) End(ref watcher);
            if (GeneratesOnSave && watcher == null && clock.Elapsed.TotalSeconds >= nextStart) StartWatching();
            return Drain(ref watcher) | Drain(ref builder);
        }

        public void Dispose()
        {
            End(ref watcher);
            End(ref builder);
        }

        void StartWatching()
        {
            nextStart = clock.Elapsed.TotalSeconds + pause;
            if (!Project.IsSetUp) return;
            pause = Math.Min(2 * pause, LongestPause);
            watcher =
                State.Cursor == null ? Start("watch", "--json") : Start("watch", "--json", "--cursor", State.Cursor);
        }

        Child Start(params string[] arguments)
        {
            try
            {
                return new Child(Project.Program, Project.Root, arguments.Append(".").ToArray());
            }
            catch (SinewException fault)
            {
                Report(fault.Message);
                return null;
            }
        }

        bool Drain(ref Child child)
        {
            if (child == null) return false;
            bool hasEnded = child.HasEnded;
            bool hasNews = hasEnded || !child.Lines.IsEmpty;
            var changes = new Changes();
            // A subscriber hears of a build anyway, and two streams of reports would mingle.
            bool isWanted = child == watcher || watcher == null;
            while (child.Lines.TryDequeue(out string text)) Take(text, changes, isWanted);
            if (hasEnded)
            {
                // A build that only found errors says nothing here.
                if (!string.IsNullOrEmpty(child.Fault)) Report(child.Fault);
                End(ref child);
            }
            Apply(changes);
            return hasNews;
        }

        void Take(string text, Changes changes, bool isWanted)
        {
            try
            {
                Line line = Json<Line>.Parse(text);
                if (isWanted) State.Take(line, Project.Root, changes);
                if (line.Type == "summary") (pause, Fault) = (FirstPause, null);
            }
            catch (SerializationException)
            {
                Report("The program does not answer as sinew does. Check its path in Tools > Sinew > Window.");
            }
        }

        void Apply(Changes changes)
        {
            bool IsAsset(string path) => path.StartsWith("Assets/", StringComparison.Ordinal) ||
                                         path.StartsWith("Packages/", StringComparison.Ordinal);
            var assets = changes.Written.Where(path => File.Exists(Path.Combine(Project.Root, path))).ToList();
            if (!assets.All(IsAsset))
                editor.LogFault(
                    "Unity cannot import outputs that lie outside Assets. Set the output folder in Tools > Sinew > Window.");
            assets.RemoveAll(path => !IsAsset(path));
            if (changes.HasRemovals) editor.NoticeRemovals();
            if (assets.Count > 0) editor.Import(assets);
            foreach (Line diagnostic in changes.Diagnostics) editor.Log(diagnostic);
        }

        void Report(string fault)
        {
            if (fault != Fault) editor.LogFault(fault);
            Fault = fault;
        }

        static void End(ref Child child)
        {
            child?.Dispose();
            child = null;
        }
    }
}

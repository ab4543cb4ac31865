using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Sinew.Core
{
    /// <summary>An asset as the editor has loaded it.</summary>
    public sealed class LoadedAsset
    {
        /// <summary>Of a controller, under the names that `sinew inspect` gives them; of a clip, `events`.</summary>
        public readonly Dictionary<string, int> Counts = new();
        /// <summary>The rest are of a clip.</summary>
        public readonly Dictionary<string, Func<double, double>> Muscles = new();
        public double Seconds;
        public bool IsHumanoid;
    }

    /// <summary>Compares what an editor makes of the generated assets with what Sinew means by them.</summary>
    public sealed class Check
    {
        const int Samples = 17;
        const double Tolerance = 1e-4; // Of a muscle's range, and of seconds.

        readonly StringBuilder lines = new();
        int assets;

        public int Failures { get; private set; }

        public string Report => $"{assets - Failures} of {assets} generated assets agree with Sinew\n{lines}";

        public static bool CanCheck(string path) => IsClip(path) || path.EndsWith(".controller",
                                                                                  StringComparison.Ordinal);

        /// <param name="asset">Null if the editor cannot load it.</param>
        public void Add(Project project, string path, LoadedAsset asset)
        {
            var faults = new List<string>();
            string detail = "";
            if (asset == null)
                faults.Add("the editor cannot load it");
            else
                detail = Compare(project, path, asset, faults);
            assets++;
            if (faults.Count > 0) Failures++;
            lines.Append(faults.Count > 0 ? $"DIFFERS {path}: {string.Join("; ", faults.Take(8))}\n"
                                          : $"ok {path}: {detail}\n");
        }

        static bool IsClip(string path) => path.EndsWith(".anim", StringComparison.Ordinal);

        static string Compare(Project project, string path, LoadedAsset asset, List<string> faults)
        {
            // Mostly between frames, where the slopes count too.
            double[] times = Enumerable.Range(0, Samples).Select(i => asset.Seconds * i / (Samples - 1)).ToArray();
            Inspection own = project.Inspect(path, times);
            if (IsClip(path)) own.Counts["events"] = own.Clips[0].Events;
            foreach (var (name, count) in asset.Counts)
            {
                if (count != own.Counts[name]) faults.Add($"{count} {name}, not {own.Counts[name]}");
            }
            if (IsClip(path)) return CompareClip(own.Clips[0], asset, times, faults);
            return string.Join(", ", asset.Counts.Select(entry => $"{entry.Value} {entry.Key}"));
        }

        static string CompareClip(InspectedClip own, LoadedAsset clip, double[] times, List<string> faults)
        {
            if (Math.Abs(clip.Seconds - own.Duration.Value) > Tolerance * Math.Max(1, clip.Seconds))
                faults.Add($"{clip.Seconds:G6} s, not {own.Duration:G6}");
            var muscles = own.Samples.Where(curve => curve.IsMuscle).ToList();
            if (muscles.Count > 0 && !clip.IsHumanoid) faults.Add("it is not humanoid");
            double worst = 0;
            foreach (SampledCurve curve in muscles)
            {
                if (!clip.Muscles.TryGetValue(curve.Property, out var valueAt))
                {
                    faults.Add($"{curve.Property} is missing");
                    continue;
                }
                double error = times
                                   .Zip(curve.Values,
                                        (time, value) => Math.Abs(valueAt(time) - value) / Math.Max(1, Math.Abs(value)))
                                   .Aggregate(Math.Max);
                if (!(error <= Tolerance)) faults.Add($"{curve.Property} is off by {error:G3}");
                worst = Math.Max(worst, error);
            }
            return $"{clip.Seconds:G6} s, {muscles.Count} muscles within {worst:G2}";
        }
    }
}

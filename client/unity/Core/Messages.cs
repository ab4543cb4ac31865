// What the program prints with --json. The serialiser sets the fields.
using System.Collections.Generic;
using System.IO;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;

namespace Sinew.Core
{
    /// <summary>One line of `build` or `watch`. Its type says which of the rest it has.</summary>
    [DataContract]
    public sealed class Line
    {
        [DataMember(Name = "type")]
        public string Type;
        [DataMember(Name = "cursor")]
        public string Cursor;
        [DataMember(Name = "source")]
        public string Source;
        [DataMember(Name = "state")]
        public string State;
        [DataMember(Name = "artifacts")]
        public string[] Artifacts;
        [DataMember(Name = "path")]
        public string Path;
        [DataMember(Name = "digest")]
        public string Digest;
        [DataMember(Name = "guid")]
        public string Guid;
        [DataMember(Name = "severity")]
        public string Severity;
        [DataMember(Name = "code")]
        public string Code;
        [DataMember(Name = "file")]
        public string File;
        [DataMember(Name = "line")]
        public int LineNumber;
        [DataMember(Name = "column")]
        public int Column;
        [DataMember(Name = "message")]
        public string Message;
        [DataMember(Name = "hint")]
        public string Hint;
    }

    [DataContract]
    public sealed class Settings
    {
        [DataMember(Name = "out")]
        public string OutputFolder;
        [DataMember(Name = "write_defaults")]
        public bool WriteDefaults;
    }

    [DataContract]
    public sealed class Inspection
    {
        [DataMember(Name = "counts")]
        public Dictionary<string, int> Counts;
        [DataMember(Name = "clips")]
        public InspectedClip[] Clips;
    }

    [DataContract]
    public sealed class InspectedClip
    {
        [DataMember(Name = "duration")]
        public double? Duration;
        [DataMember(Name = "events")]
        public int Events;
        [DataMember(Name = "samples")]
        public SampledCurve[] Samples;
    }

    [DataContract]
    public sealed class SampledCurve
    {
        [DataMember(Name = "property")]
        public string Property;
        [DataMember(Name = "muscle")]
        public bool IsMuscle;
        [DataMember(Name = "values")]
        public double[] Values;
    }

    public static class Json<T>
    {
        static readonly DataContractJsonSerializer Serializer =
            new(typeof(T), new DataContractJsonSerializerSettings { UseSimpleDictionaryFormat = true });

        /// <exception cref="SerializationException">It is not JSON of that form.</exception>
        public static T Parse(string text) => (T)Serializer.ReadObject(new MemoryStream(Encoding.UTF8.GetBytes(text)));

        public static string Write(T value)
        {
            var stream = new MemoryStream();
            Serializer.WriteObject(stream, value);
            return Encoding.UTF8.GetString(stream.ToArray());
        }
    }
}

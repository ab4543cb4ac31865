using System.IO;

namespace Sinew.Core
{
    public static class ConsoleText
    {
        public static string Plain(Line diagnostic) => Place(diagnostic) + Body(diagnostic);

        /// <summary>For the Console, which opens a link's file at its line.</summary>
        public static string Rich(Line diagnostic, string root)
        {
            string path = Path.Combine(root, diagnostic.File);
            bool canLink = diagnostic.LineNumber > 0 && path.IndexOfAny("\"<>".ToCharArray()) < 0;
            string place = Escape(Place(diagnostic));
            if (canLink) place = $"<a href=\"{path}\" line=\"{diagnostic.LineNumber}\">{place}</a>";
            return place + Escape(Body(diagnostic));
        }

        /// <summary>A space of no width keeps Unity from reading a user's text as a tag.</summary>
        public static string Escape(string text) => text.Replace("<", "<\u200B");

        static string Place(Line diagnostic)
        {
            string file = diagnostic.File == "" ? "Sinew" : diagnostic.File;
            if (diagnostic.LineNumber == 0) return file;
            return $"{file}({diagnostic.LineNumber},{diagnostic.Column})";
        }

        static string Body(Line diagnostic)
        {
            return $": {diagnostic.Message} [{diagnostic.Code}]\n{diagnostic.Hint}".TrimEnd();
        }
    }
}

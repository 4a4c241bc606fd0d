namespace Hindsight
{
    using System;
    using System.Runtime.InteropServices;
    using System.Text;

    /// <summary>A mistake in a call, a library from another build, or a panic in the game's Go code.</summary>
    public sealed class HindsightException : Exception
    {
        internal HindsightException(Result result, string message) : base(message)
        {
            Result = result;
        }

        public Result Result { get; }
    }

    /// <summary>The shared library. Only numbers and bytes cross, and it never calls back.</summary>
    static partial class Library
    {
        const string Name = "hindsight_client";

        [StructLayout(LayoutKind.Sequential)]
        internal struct Answer
        {
            internal IntPtr Data;
            internal long Size;
            internal ulong Number;
        }

        /// <summary>Throws for all but what play leads to, such as a weapon that is not ready.</summary>
        internal static Result Invoke(Call call, ulong handle, long number, Request request, out Answer answer)
        {
            answer = default(Answer);
            var result = (Result)hindsight_call(Stamp, (int)call, handle, number, request?.Buffer, request?.Length ?? 0, ref answer);
            if (result > Result.NotConnected) throw new HindsightException(result, LastError());
            return result;
        }

        static string LastError()
        {
            var text = hindsight_error();
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        [DllImport(Name, CallingConvention = CallingConvention.Cdecl)]
        static extern int hindsight_call(ulong stamp, int call, ulong handle, long number, byte[] request, long size, ref Answer answer);

        [DllImport(Name, CallingConvention = CallingConvention.Cdecl)]
        static extern IntPtr hindsight_error();
    }

    /// <summary>A client or a replay in the library, with the buffers of its calls. Its owner locks it.</summary>
    sealed class Handle
    {
        static readonly int calls = Enum.GetValues(typeof(Call)).Length;

        internal readonly Request Request = new Request();
        readonly Reply[] replies = new Reply[calls];
        readonly Texts texts = new Texts();
        readonly Call close;
        ulong id;

        internal Handle(Call open, Request request, Call close)
        {
            Library.Answer answer;
            Library.Invoke(open, 0, 0, request, out answer);
            id = answer.Number;
            this.close = close;
        }

        // An editor drops a script's objects at each reload, and keeps the library.
        ~Handle()
        {
            try { Close(); }
            catch (HindsightException) { } // there is nobody to tell
        }

        /// <summary>The reply is overwritten by the next call of the same kind.</summary>
        internal Reply Ask(Call call, Request request = null)
        {
            return Fill(replies[(int)call] ?? (replies[(int)call] = new Reply(texts)), call, request, 0);
        }

        internal Reply AskToKeep(Call call, long number = 0) => Fill(new Reply(texts), call, null, number);

        internal void Tell(Call call, Request request = null)
        {
            long unused;
            Tell(call, request, 0, out unused);
        }

        internal Result Tell(Call call, Request request, long number, out long shot)
        {
            Library.Answer answer;
            var result = Library.Invoke(call, Id, number, request, out answer);
            shot = (long)answer.Number;
            return result;
        }

        internal void Close()
        {
            if (id == 0) return;
            GC.SuppressFinalize(this);
            try { Tell(close); }
            finally { id = 0; }
        }

        ulong Id => id != 0 ? id : throw new ObjectDisposedException(close == Call.Close ? nameof(Client) : nameof(Replay));

        Reply Fill(Reply reply, Call call, Request request, long number)
        {
            Library.Answer answer;
            Library.Invoke(call, Id, number, request, out answer);
            reply.Copy(answer.Data, checked((int)answer.Size));
            return reply;
        }
    }
}

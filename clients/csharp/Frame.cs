namespace Hindsight
{
    using System;

    public partial struct Frame
    {
        /// <summary>The connection could not be made, or has ended for good. Ended says why.</summary>
        public bool HasEnded => !string.IsNullOrEmpty(Ended.Cause);
    }

    public partial struct Scene
    {
        /// <summary>Finds the player's avatar.</summary>
        public bool TryGetSelf(out Entity self)
        {
            bool found = Self >= 0 && Self < Entities.Count;
            self = found ? Entities[Self] : default(Entity);
            return found;
        }
    }

    /// <summary>A message from the server. Open it with Is, before the next Update.</summary>
    public partial struct Message
    {
        readonly Reply reply;
        readonly int generation, start, index;

        internal Message(Reply reply, int at)
        {
            this.reply = reply;
            generation = reply.Generation;
            start = reply.Int32(at);
            index = reply.Int32(at + 4);
        }

        bool Open<T>(int wanted, Func<Reply, int, T> read, out T value)
        {
            reply?.Expect(generation);
            bool found = reply != null && index == wanted;
            value = found ? read(reply, start) : default(T);
            return found;
        }
    }
}

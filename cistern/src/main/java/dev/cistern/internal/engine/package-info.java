/**
 * Lends, opens, checks and closes resources, knowing nothing of SQL. Borrowers enter through {@code Engine}, operators
 * through {@code Control}, and the resources come from a {@code Source}.
 *
 * <h2>The life of a slot</h2>
 *
 * A {@code Slot} is one open resource, and belongs to the {@code KeyGroup} of the key that it was opened for. One atomic
 * word, in {@code SlotState}, says who owns it. The {@code Opener} makes a slot <em>held</em>, which means owned by the
 * pool. From there it is <em>lent</em> to a waiter or goes <em>idle</em>. A clean loan ends in one step. A <em>dirty</em>
 * one passes through <em>returning</em> while its borrower cleans up. An idle slot is lent as it is only if it has a
 * recent <em>proof of life</em>, a round trip that succeeded; otherwise the {@code Checker} holds and checks it first. A
 * slot that is <em>marked for close</em> is <em>retired</em> when its owner lets go, and the {@code Closer} closes it.
 *
 * <h2>The fast path</h2>
 *
 * A borrower takes the slot that its thread had last with one compare-and-set, and returns it with another. It takes no
 * lock, and in a busy pool it reads no clock (see {@code PoolTime}). If that slot is taken it scans the others, and only
 * then joins the {@code WaitQueue}. {@code TurnPolicy} limits how long running threads may overtake that queue.
 *
 * <h2>The lock and settling</h2>
 *
 * Everything else is a <em>change</em>, which {@code Dispatcher.change} runs under the engine's one lock. Every change
 * ends by <em>settling</em>: idle slots go to the oldest waiters, and checks and attempts to open start for the waiters
 * that are left. So a change only records what has happened, and need not work out what follows from it. (A plain
 * hand-over from one borrower to the next leaves nothing to settle.) Threads are
 * woken and started after the lock is released, as {@code DeferredActions}.
 *
 * <h2>The threads</h2>
 *
 * The one <em>keeper</em> enforces deadlines, and <em>sweeps</em> the slots for idleness, age and leaks. Calls to the
 * source may hang, so each runs on a <em>worker</em>; one that takes too long is <em>written off</em>, which frees its
 * place under {@code maxSize}. The <em>events</em> thread calls the log and the listeners, and <em>async</em> threads run
 * the continuations of asynchronous borrowers. All but the keeper end when they have nothing to do.
 *
 * <h2>Surviving Errors</h2>
 *
 * Any call can overflow the stack, and any allocation can find the heap full. If that cuts a change short, the next
 * change begins with a {@code Repair}. Outside the lock, a catch block first stores a flag, such as
 * {@code Slot.hitByError}, because a store needs neither stack nor heap. The keeper then acts on the flag.
 *
 * <h2>Invariants</h2>
 *
 * <pre>
 * I1  A slot has one owner at a time: a borrower or the pool. The stamp of an ended loan gives no access to it.
 * I2  live + opening + closing &lt;= maxSize, except while a smaller maxSize waits for loans to end. Calls that
 *     were written off are outside that sum, and hung &lt;= hungLimit. Capacity owns these four counts.
 * I3  No slot that a waiter could use stays idle for over a turn. A returning thread makes its slot idle and then
 *     looks for a waiter; whoever changes the queue then looks for idle slots. So one of the two sees the other.
 * I4  No driver, hook, listener or logger runs under the lock, or on the keeper.
 * I5  A waiter leaves the queue exactly once, under the lock, with a slot or a reason.
 * I6  Every resource that was opened is closed exactly once, by the closer.
 * I7  An Error at any point, on any thread, loses nothing for good.
 * </pre>
 */
@NullMarked
package dev.cistern.internal.engine;

import org.jspecify.annotations.NullMarked;

# Read by scripts/prove --broken: a title, the checks that must catch it, a file, and a text with its replacement.

breakage 'A borrow checks and writes instead of one compare-and-set' "$scenarios" engine/SlotState.java \
  '!WORD.compareAndSet(this, seen, seen + VERSION + LENT)' \
  'word != seen || (word = seen + VERSION + LENT) == 0'

breakage 'A call ends with a read and a write' "$scenarios" engine/SlotState.java \
  '!WORD.compareAndSet(this, seen, plusCalls(seen, -CALL))' \
  '(word = plusCalls(seen, -CALL)) == 0'

breakage 'Every thread ends a call as the borrower does' "$scenarios" engine/SlotState.java \
  'if (isHomeThread()) {' \
  'if (true) {'

breakage 'A return does not look for waiters again' "$scenarios" engine/Engine.java \
  'turns.wakeOldest();' \
  ''

breakage 'A borrower does not look for idle connections after joining the queue' "$scenarios" engine/Dispatcher.java \
  'change.accept(now);
            if (broken || !handsOver || !wasSimplyServed(oldest)) {' \
  'long tickets = inventory.tickets;
            change.accept(now);
            if (inventory.tickets == tickets || engine.capacity.live() < engine.limits.maxSize()) {'

breakage 'A hand-over overlooks that its waiter had been woken' '.*WakeUpTest' engine/Dispatcher.java \
  '&& !waiter.woken' \
  ''

breakage 'A return overlooks that the waiter it woke has left' '.*WakeUpTest' engine/TurnPolicy.java \
  '|| inventory.oldest != oldest' \
  ''

breakage 'The keeper is not told of a wake-up that was skipped' "$scenarios" engine/TurnPolicy.java \
  'engine.keeper.wakeBy(now + turn);' \
  ''

breakage 'The cap forgets connections that are still closing' "$scenarios" engine/Capacity.java \
  'live() + opening() + closing();' \
  'live() + opening();'

breakage 'A cancelled borrow keeps a connection that came too late' "$scenarios" server/AsyncBorrow.java \
  'handle.closeUnused();' \
  ''

breakage 'A close overlooks a running call' "$scenarios" engine/SlotState.java \
  '(seen & (STAMP | CALLS)) == (stamp | endedAtHome)' \
  '(seen & STAMP) == stamp'

breakage 'A stalled slow side never gets the reserve' "$scenarios" engine/Lanes.java \
  'slow < maxSize && hasStalled(next, now)' \
  'false'

breakage 'Switching the reserve off forgets those it held back' "$scenarios" engine/Reserve.java \
  'current.close();' \
  ''

breakage 'A handle keeps a connection that arrives after its close' '.*MovableHandleTest' movable/ConnectionBinding.java \
  'borrowed.giveBack();
            requireOpen();' \
  'requireOpen();'

breakage 'An abort does not wake a queued call' '.*MovableHandleTest' movable/ConnectionBinding.java \
  'LockSupport.unpark(waiting);
        // The aborting' \
  '// The aborting'

breakage 'A call does not wait for a thread that is closing a statement' '.*MovableHandleTest' movable/ConnectionBinding.java \
  'awaitCloser();' \
  ''

breakage 'A handle gives its connection back in the middle of a transaction' '.*MovableHandleTest' movable/ConnectionBinding.java \
  'mayGo && !borrowed.isInTransaction() &&' \
  'mayGo &&'

breakage 'A handle goes on owning the connection of a branch' '.*EnlistmentTest' movable/ConnectionBinding.java \
  'own = null;
        pinned = false;' \
  'pinned = false;'

breakage 'A timeout rolls back without shutting the application out' '.*EnlistmentTest' jta/Branch.java \
  'enlistment.fence(true) && tryUndo()' \
  'tryUndo()'

breakage 'The head of the queue is published without a fence' "$jcstress" engine/Inventory.java \
  'volatile @Nullable Waiter<T> oldest' \
  '@Nullable Waiter<T> oldest'

breakage 'A call does not wait for a commit in flight' '.*OwedCommitTest' session/Debt.java \
  'void pay() throws SQLException {' \
  'void pay() throws SQLException { if (owed == null) return;'

breakage 'The keeper is not told of an owed commit' '.*OwedCommitTest' session/OwedWork.java \
  'session.engine.collectDebtsBy(due);' \
  ''

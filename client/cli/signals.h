#ifndef TENON_CLIENT_CLI_SIGNALS_H_
#define TENON_CLIENT_CLI_SIGNALS_H_

#include <atomic>

namespace tenon {

// Counts SIGINT, SIGTERM and SIGHUP from now on, instead of dying of them, so that the process can
// clean up. The one after `patience` of them kills it all the same.
const std::atomic<int>& CatchStopSignals(int patience = 1);

// If one has been caught, dies of it, which is how a shell knows to stop its script too.
void RaiseCaughtSignal();

}  // namespace tenon

#endif  // TENON_CLIENT_CLI_SIGNALS_H_

/* How much host memory Linux would give, and how much has been taken. */
#ifndef ICE_BASE_MEMORY_LIMITS_H
#define ICE_BASE_MEMORY_LIMITS_H

/* Bytes that the processes of this job can still take on this node, control groups included. */
double ice_memory_available(void);

/* Bytes that this process can still take under its own limits (ulimit); infinite without any. */
double ice_memory_allowance(void);

/* The most bytes that this process has had resident. */
double ice_memory_peak(void);

#endif

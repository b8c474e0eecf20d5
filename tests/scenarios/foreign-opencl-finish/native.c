/* It waits behind an event, which is set only if SETS_EVENT is. With BY_EVENT it does not call clFinish. */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdlib.h>

#include "scene.h"

static void *set_soon(void *event)
{
	usleep(100000);
	clSetUserEventStatus(event, CL_COMPLETE);
	return NULL;
}

NATIVE(first)
{
	cl_platform_id platform;
	cl_device_id device;
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	meet();
	for (;;) {
		cl_event input = clCreateUserEvent(context, NULL), marker;
		clEnqueueMarkerWithWaitList(queue, 1, &input, &marker);
		if (getenv("SETS_EVENT"))
			pthread_detach(start_thread("setter", set_soon, input));
		if (getenv("BY_EVENT"))
			clWaitForEvents(1, &marker);
		else
			clFinish(queue);
	}
}

NATIVE(second)
{
	meet();
}
